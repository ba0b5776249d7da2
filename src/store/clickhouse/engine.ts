import { Session } from 'chdb';
import { StoreError } from '../store-error.ts';

export type Params = Record<string, unknown>;

/** All that the product asks of ClickHouse. Values always travel as parameters, written `{name:Type}`. */
export interface ClickHouse {
  run(sql: string, params?: Params): Promise<void>;
  rows<Row>(sql: string, params?: Params): Promise<Row[]>;
  /** One array for each column, which parses far faster than rows when there are many. */
  columns<Columns extends unknown[][]>(sql: string, params?: Params): Promise<Columns>;
  insert(table: string, rows: object[]): Promise<void>;
  /** Runs a person's query with writing forbidden, and streams its rows as JSON lines. */
  readOnly(sql: string): AsyncIterable<string>;
  close(): void;
}

export const DATABASE = 'culprit';

const SETTINGS =
  "session_timezone = 'UTC', date_time_output_format = 'iso', output_format_json_quote_64bit_integers = 0";

function refusal(error: unknown): StoreError {
  const message = (error as Error).message;
  if (/\(READONLY\)/.test(message)) return new StoreError('Only queries that read are allowed.');
  return new StoreError(
    message
      .replace(/^.*?DB::Exception: /s, '')
      .replace(/ Expected one of: .{200,}/s, '')
      .trim(),
  );
}

async function* readOnly(folder: string, sql: string): AsyncGenerator<string> {
  const session = new Session(folder);
  try {
    session.query(`USE ${DATABASE}; SET ${SETTINGS}, output_format_json_escape_forward_slashes = 0, readonly = 1`);
    // This refuses several statements, and a FORMAT clause would break the promise of JSON lines.
    const statement = session.queryBind('SELECT formatQuerySingleLine({sql:String})', { sql }, 'TSVRaw').trim();
    if (/ INTO OUTFILE /.test(statement.replace(/'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/g, "''")))
      throw new Error('(READONLY)');
    const query = statement.replace(/ FORMAT \w+$/, '');
    const chunks = /^(?:SELECT|WITH|\()/.test(query)
      ? session.queryStream(query, { format: 'JSONEachRow' })
      : [await session.queryAsync(query, { format: 'JSONEachRow' })];
    for await (const chunk of chunks) yield* chunk.text().split('\n').filter(Boolean);
  } catch (error) {
    throw refusal(error);
  } finally {
    session.close();
  }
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
    readOnly: (sql) => readOnly(folder, sql),
    close: () => session.close(),
  };
}
