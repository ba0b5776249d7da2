import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../clickhouse/settings.ts';
import type { Sql } from '../postgres/sql.ts';
import type { Store } from '../store.ts';
import { type Call, receive, send } from './frames.ts';
import { DOOR_FILE } from './guest.ts';

/** PGlite has one connection, so a guest that was suspended in a transaction would stop the server. */
const IDLE_TRANSACTION_MS = 8000;

interface Held {
  sql?: Sql;
  rows?: AsyncIterator<string[]>;
  end(isGood: boolean): Promise<unknown>;
}

/** Answers one guest. Whatever it holds is let go when it leaves. */
function attend(socket: Socket, store: Store): void {
  const { clickhouse } = store;
  const held = new Map<number, Held>();
  let [lastHandle, transactions] = [0, 0];
  const keep = (thing: Held): number => {
    if (socket.destroyed) thing.end(false).catch(() => {});
    held.set(++lastHandle, thing);
    return lastHandle;
  };
  const hold = (around: (work: (sql?: Sql) => Promise<void>) => Promise<void>): Promise<number> =>
    new Promise((onHeld, onFailure) => {
      const done: Promise<void> = around(
        (sql) =>
          new Promise((commit, abort) => {
            const end = (isGood: boolean): Promise<void> => {
              if (sql) transactions--;
              isGood ? commit() : abort(new Error('Abandoned'));
              return done;
            };
            if (sql) transactions++;
            socket.setTimeout(IDLE_TRANSACTION_MS);
            onHeld(keep({ sql, end }));
          }),
      );
      done.catch(onFailure);
    });
  let running = 0;
  const inside = async (handle: number): Promise<Sql> => (handle ? (held.get(handle)?.sql as Sql) : store.postgres());
  const methods: Record<string, (...args: never[]) => unknown> = {
    database: () => clickhouse.database,
    run: clickhouse.run,
    text: clickhouse.text,
    rowBinary: clickhouse.rowBinary,
    insertLines: clickhouse.insertLines,
    load: clickhouse.load,
    stopInserts: clickhouse.stopInserts,
    confined(sql: string, settings: Settings) {
      const rows = clickhouse.confined(sql, settings)[Symbol.asyncIterator]();
      return keep({ rows, end: async () => rows.return?.() });
    },
    next: (handle: number) => held.get(handle)?.rows?.next(),
    query: async (handle: number, sql: string, params: unknown[]) => {
      running += Math.sign(handle);
      return (await inside(handle)).query(sql, params).finally(() => (running -= Math.sign(handle)));
    },
    script: async (handle: number, sql: string) => (await inside(handle)).script(sql),
    transaction: async () => hold((await store.postgres()).transaction),
    locked: (locks: number[]) => hold(async (work) => (await store.postgres()).locked(locks, work)),
    async end(handle: number, isGood: boolean) {
      const thing = held.get(handle);
      held.delete(handle);
      await thing?.end(isGood);
    },
  };
  receive<Call>(socket, async ({ id, method, args }) => {
    try {
      send(socket, { id, value: await methods[method]?.(...(args as never[])) });
    } catch (error) {
      send(socket, { id, error: (error as Error).message });
    }
  });
  // The timer may only have found this process busy, with the guest's next call waiting to be read.
  socket.on('timeout', () => {
    const read = socket.bytesRead;
    setTimeout(() => transactions > 0 && running === 0 && socket.bytesRead === read && socket.destroy(), 500).unref();
  });
  socket.on('error', () => {});
  socket.on('close', () => {
    for (const thing of held.values()) thing.end(false).catch(() => {});
  });
}

/** Lets this user's other commands use the engines that this process holds. Gives the function that ends it. */
export async function openDoor(store: Store): Promise<() => Promise<void>> {
  // A socket's path must be short, which a data folder's may not be. Only its owner can enter this folder.
  const folder = await mkdtemp(join(tmpdir(), 'culprit-'));
  const guests = new Set<Socket>();
  const server = createServer((socket) => {
    guests.add(socket.on('close', () => guests.delete(socket)));
    attend(socket, store);
  });
  await once(server.listen(join(folder, 'door')), 'listening');
  await writeFile(join(store.folder, DOOR_FILE), join(folder, 'door'));
  return async () => {
    await rm(join(store.folder, DOOR_FILE), { force: true });
    server.close();
    await Promise.all([...guests].map((socket) => once(socket.destroy(), 'close')));
    await rm(folder, { recursive: true, force: true });
  };
}
