import { statSync } from 'node:fs';
import { Session } from 'chdb';
import { type Connection, linesOf, ROWS, structureOf } from './connection.ts';
import { Parts } from './parts.ts';
import { dropEmptyDefinitions, needRoomToMutate, refuseEmptyDefinitions } from './room.ts';
import { DATABASE, quoted, SETTINGS, type Settings } from './settings.ts';

const PURGE_FROM_BYTES = 64 * 2 ** 20;

function setUp(session: Session, settings: Settings = {}): void {
  const assignments = Object.entries({ ...SETTINGS, ...settings }).map(
    ([name, value]) => `${name} = ${typeof value === 'number' ? value : quoted(value)}`,
  );
  session.query(`USE ${DATABASE}; SET ${assignments.join(', ')}`);
}

const textOn =
  (session: Session): Connection['text'] =>
  async (sql, params, format) =>
    (await session.queryBindAsync(sql, params, { format })).text();

/** Opens chDB, or gives nothing if another process has its folder. */
export function openEmbeddedClickHouse(folder: string): Connection | undefined {
  dropEmptyDefinitions(folder);
  let session: Session;
  try {
    session = new Session(folder);
  } catch (error) {
    if ((error as Error).name === 'ChdbConnectionError') return undefined;
    throw error;
  }
  session.query(`CREATE DATABASE IF NOT EXISTS ${DATABASE}`);
  // With no memory mapping, a file of any size is loaded in little memory.
  setUp(session, { storage_file_read_method: 'pread' });
  const text = textOn(session);
  let watcher: Session | undefined;
  const parts = new Parts((...query) => {
    watcher ??= new Session(folder);
    return textOn(watcher)(...query);
  });
  const run: Connection['run'] = async (sql, params = {}) => {
    if (sql.startsWith('ALTER')) await needRoomToMutate(folder, text);
    const work = (): Promise<string> => text(sql, params, 'JSONEachRow');
    await (/^\s*(?:INSERT|ALTER)/.test(sql) ? parts.checking(work) : work());
    if (/^(?:CREATE|ALTER)/.test(sql)) refuseEmptyDefinitions(folder);
  };
  return {
    database: DATABASE,
    text,
    run,
    rowBinary: async (sql, params) => (await session.queryBindAsync(sql, params, { format: 'RowBinary' })).bytes(),
    // An INSERT with its rows inline would also take whatever waits on this process's standard input.
    insertLines: async (table, lines) =>
      run(`INSERT INTO ${table} SELECT * FROM format(JSONEachRow, {structure:String}, {lines:String})`, {
        structure: await structureOf({ text }, table),
        lines,
      }),
    async load(sql, params, { path, structure }) {
      await run(sql.replace(ROWS, `file({path:String}, RowBinary, ${quoted(structure)})`), {
        ...params,
        // `file()` reads its path as a glob.
        path: path.replace(/[*{}]/g, '?'),
      });
      // The allocator would keep an insert's blocks for some seconds, while Postgres and triage need the room.
      if (statSync(path).size > PURGE_FROM_BYTES) await run('SYSTEM JEMALLOC PURGE').catch(() => {});
    },
    async *confined(sql, settings) {
      const own = new Session(folder);
      try {
        setUp(own, settings);
        // Only a SELECT can be streamed.
        const chunks = /^(?:SHOW|DESCRIBE)/.test(sql)
          ? [await own.queryAsync(sql, { format: 'JSONEachRow' })]
          : own.queryStream(sql, { format: 'JSONEachRow' });
        for await (const chunk of chunks) yield linesOf(chunk.text());
      } finally {
        own.close();
      }
    },
    // The session runs one statement at a time, so whatever comes next waits for them.
    stopInserts: async () => {},
    async close() {
      await parts.stopWatching();
      watcher?.close();
      session.close();
    },
  };
}
