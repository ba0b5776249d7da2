import { once } from 'node:events';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { openCheckout } from '../../app/checkouts.ts';
import { leaseOf } from '../../app/lease.ts';
import { mcpServer } from '../../mcp/server.ts';
import { openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { openDataFolder } from '../session.ts';
import { stopSignal } from '../signals.ts';

export async function run(flags: GlobalFlags & { checkout?: string }): Promise<void> {
  const { checkout } = flags;
  await openCheckout(checkout);
  const [lease, cascade] = [leaseOf(() => openDataFolder(flags, 'mcp')), await openCascade(flags)];
  const connection = serveStdio(() => mcpServer({ lease, cascade, checkout }));
  await Promise.race([once(process.stdin, 'end'), stopSignal()]);
  await lease.close();
  await connection.close();
}
