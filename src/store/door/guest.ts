import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Connection } from '../clickhouse/connection.ts';
import type { Postgres, Sql } from '../postgres/sql.ts';
import { StoreError } from '../store-error.ts';
import { type Reply, receive, send } from './frames.ts';

/** Names the socket of the `culprit serve` that holds a data folder. */
export const DOOR_FILE = 'door';

export interface Door {
  connection: Connection;
  postgres: Postgres;
}

type Caller = <Value>(method: string, ...args: unknown[]) => Promise<Value>;

async function holding<T>(call: Caller, taken: Promise<number>, work: (handle: number) => Promise<T>): Promise<T> {
  const handle = await taken;
  const result = await work(handle).catch(async (error) => {
    await call('end', handle, false).catch(() => {});
    throw error;
  });
  await call('end', handle, true);
  return result;
}

function postgresOver(call: Caller): Postgres {
  const sqlIn = (handle: number): Sql => ({
    query: (sql, params) => call('query', handle, sql, params),
    script: (sql) => call('script', handle, sql),
  });
  const { query, script } = sqlIn(0);
  const executeSql = async (sql: string, values?: unknown[]): Promise<{ rows: unknown[] }> => ({
    rows: await (values?.length ? query(sql, values) : script(sql)),
  });
  return {
    query,
    script,
    transaction: (work) => holding(call, call('transaction'), (handle) => work(sqlIn(handle))),
    locked: (locks, work) => holding(call, call('locked', locks), work),
    forQueue: async () => ({ db: { executeSql }, backend: 'pglite' }),
    close: async () => {},
  };
}

async function connectionOver(call: Caller, close: () => Promise<void>): Promise<Connection> {
  return {
    database: await call('database'),
    run: (...args) => call('run', ...args),
    text: (...args) => call('text', ...args),
    rowBinary: (...args) => call('rowBinary', ...args),
    insertLines: (...args) => call('insertLines', ...args),
    load: (...args) => call('load', ...args),
    stopInserts: () => call('stopInserts'),
    async *confined(...args) {
      const handle = await call('confined', ...args);
      try {
        yield* { [Symbol.asyncIterator]: () => ({ next: () => call<IteratorResult<string[]>>('next', handle) }) };
      } finally {
        await call('end', handle, true);
      }
    },
    close,
  };
}

/** The engines of the server that holds this folder, if one does. */
export async function knock(folder: string): Promise<Door | undefined> {
  const path = await readFile(join(folder, DOOR_FILE), 'utf8').catch(() => '');
  // After a kill, the path is free for another user to take.
  const [door, home] = await Promise.all([path, folder].map((each) => stat(each).catch(() => undefined)));
  if (!door || (door.uid !== home?.uid && door.uid !== process.getuid?.())) return undefined;
  const socket = connect(path);
  if (!(await once(socket, 'connect').catch(() => undefined))) return undefined;
  const waiting = new Map<number, (reply: Reply | undefined) => void>();
  let lastId = 0;
  receive<Reply>(socket, (reply) => waiting.get(reply.id)?.(reply));
  socket.on('error', () => {});
  socket.on('close', () => {
    for (const answer of waiting.values()) answer(undefined);
  });
  const call: Caller = async <Value>(method: string, ...args: unknown[]) => {
    const id = ++lastId;
    send(socket, { id, method, args });
    const reply = socket.destroyed ? undefined : await new Promise<Reply | undefined>((to) => waiting.set(id, to));
    waiting.delete(id);
    if (!reply) throw new StoreError(`culprit serve, which held ${folder}, has stopped. Run this again.`);
    if (reply.error !== undefined) throw new Error(reply.error);
    return reply.value as Value;
  };
  return { connection: await connectionOver(call, async () => void socket.destroy()), postgres: postgresOver(call) };
}
