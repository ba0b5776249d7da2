import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Checkouts } from '../../app/checkouts.ts';
import { leaseOf } from '../../app/lease.ts';
import { type McpSetting, mcpServer } from '../../mcp/server.ts';
import { routes } from '../../server/routes.ts';
import { openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, tell } from '../output.ts';
import { openDataFolder } from '../session.ts';

interface Flags extends GlobalFlags {
  checkout?: string;
}

async function settingOf(flags: Flags, command: string): Promise<McpSetting> {
  await Checkouts.open(flags.checkout);
  return {
    lease: leaseOf(() => openDataFolder(flags, command)),
    cascade: await openCascade(flags),
    checkout: flags.checkout,
  };
}

const stopSignal = (): Promise<unknown> => Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);

export async function mcp(flags: Flags): Promise<void> {
  const setting = await settingOf(flags, 'mcp');
  const connection = serveStdio(() => mcpServer(setting));
  await Promise.race([once(process.stdin, 'end'), stopSignal()]);
  await setting.lease.close();
  await connection.close();
}

export async function serve(flags: Flags & { port: number }): Promise<void> {
  const setting = await settingOf(flags, 'serve');
  const server = createAdaptorServer(routes(() => mcpServer(setting)));
  await once(server.listen(flags.port, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  if (flags.json) await printJson([{ url }]);
  else tell(`MCP is at ${url}/mcp`);
  await stopSignal();
  server.close();
  await setting.lease.close();
  if ('closeAllConnections' in server) server.closeAllConnections();
}
