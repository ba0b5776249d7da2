import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { Refusal } from '../app/errors.ts';

/** A large matrix ends all at once, and each of its webhooks opens a connection. */
const BACKLOG = 4096;
/** Longer than a load balancer keeps an idle connection, so that it never sends on one that is closing. */
const KEEP_ALIVE_MS = 75_000;
const GRACE_MS = 8000;
const IDLE_CHECK_MS = 50;

export interface Listening {
  url: string;
  /** Takes no more requests, and gives those under way some time to end. */
  close(): Promise<void>;
}

export async function listen(
  { fetch }: { fetch(request: Request): Response | Promise<Response> },
  host: string,
  port: number,
): Promise<Listening> {
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  await once(server.listen({ host, port, backlog: BACKLOG }), 'listening').catch(({ code }) => {
    throw new Refusal(
      code === 'EADDRINUSE'
        ? `Port ${port} is in use. Name another with --port.`
        : `Can't listen on ${host}:${port} (${code}).`,
    );
  });
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`,
    async close() {
      const timers = [
        setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS),
        setTimeout(() => server.closeAllConnections(), GRACE_MS),
      ];
      await once(server.close(), 'close');
      for (const timer of timers) clearTimeout(timer);
    },
  };
}
