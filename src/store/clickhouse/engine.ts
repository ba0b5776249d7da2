import { Session } from 'chdb';
import { guardedQuery, type Limits, PERSONS_LIMITS } from './guarded-query.ts';
import { DATABASE, SETTINGS } from './settings.ts';

export type Params = Record<string, unknown>;

/** All that the product asks of ClickHouse. Values always travel as parameters, written `{name:Type}`. */
export interface ClickHouse {
  run(sql: string, params?: Params): Promise<void>;
  rows<Row>(sql: string, params?: Params): Promise<Row[]>;
  /** One array for each column, which parses far faster than rows when there are many. */
  columns<Columns extends unknown[][]>(sql: string, params?: Params): Promise<Columns>;
  insert(table: string, rows: object[]): Promise<void>;
  /** Runs a person's or a model's query behind the guard, and streams its rows as JSON lines. */
  readOnly(sql: string, limits?: Limits): AsyncIterable<string>;
  close(): void;
}

/** Opens the embedded engine, or gives nothing if another process has its folder. */
export function openEmbeddedClickHouse(folder: string): ClickHouse | undefined {
  let session: Session;
  try {
    session = new Session(folder);
  } catch (error) {
    if ((error as Error).name === 'ChdbConnectionError') return undefined;
    throw error;
  }
  session.query(`CREATE DATABASE IF NOT EXISTS ${DATABASE}; USE ${DATABASE}; SET ${SETTINGS}, mutations_sync = 2`);
  const query = async (sql: string, params: Params = {}, format = 'JSONEachRow'): Promise<string> =>
    (await session.queryBindAsync(sql, params, { format })).text();
  return {
    run: async (sql, params) => void (await query(sql, params)),
    rows: async (sql, params) =>
      (await query(sql, params)).split('\n').flatMap((row) => (row ? [JSON.parse(row)] : [])),
    columns: async (sql, params) => JSON.parse(await query(sql, params, 'JSONCompactColumns')),
    async insert(table, rows) {
      const values = rows.map((row) => JSON.stringify(row)).join('\n');
      if (values) await session.insert({ table, values, format: 'JSONEachRow' });
    },
    readOnly: (sql, limits = PERSONS_LIMITS) => guardedQuery(folder, sql, limits),
    close: () => session.close(),
  };
}
