import { Session } from 'chdb';
import { StoreError } from '../store-error.ts';
import { type Catalogue, Guard } from './guard.ts';
import { DATABASE, SETTINGS } from './settings.ts';

const MAX_QUERY_CHARS = 20_000;
const ABOUT_TABLES = /^(?:SHOW TABLES|DESCRIBE TABLE \w+)$/;

export interface Limits {
  seconds: number;
  rows: number;
  bytes: number;
  /** The one repository that it sees. */
  repo?: string | undefined;
  hiddenTables?: readonly string[] | undefined;
}

export const PERSONS_LIMITS: Limits = { seconds: 120, rows: 10_000_000, bytes: 2 * 2 ** 30 };

const quoted = (text: string): string => `'${text.replace(/[\\']/g, '\\$&')}'`;
const rowsOf = <Row>(session: Session, sql: string): Row[] => JSON.parse(session.query(sql, 'JSON')).data;
const namesOf = (session: Session, from: string): string[] =>
  rowsOf<{ name: string }>(session, `SELECT name FROM ${from}`).map(({ name }) => name);

function catalogueOf(session: Session): Catalogue {
  const functions = `SELECT f.name AS name, real.categories AS category, real.is_aggregate AS isAggregate
    FROM system.functions f JOIN system.functions real ON real.name = if(f.alias_to = '', f.name, f.alias_to)`;
  return {
    functions: rowsOf(session, functions),
    tableFunctions: namesOf(session, 'system.table_functions'),
    databases: namesOf(session, 'system.databases').filter((name) => name !== DATABASE),
  };
}

function refusal(error: unknown, { seconds, repo }: Limits): StoreError {
  if (error instanceof StoreError) return error;
  const { message } = error as Error;
  const code = [...message.matchAll(/\(([A-Z_]{5,})\)/g)].at(-1)?.[1] ?? '';
  const limits: Record<string, string> = {
    TIMEOUT_EXCEEDED: `ran past its limit of ${seconds} seconds`,
    TOO_SLOW: `would run past its limit of ${seconds} seconds`,
    MEMORY_LIMIT_EXCEEDED: 'needs more memory than it may have',
  };
  if (limits[code]) return new StoreError(`The query ${limits[code]}. Narrow it, or aggregate.`);
  // An error in a value quotes that value, which may come from a row that the caller isn't meant to see.
  if (repo !== undefined && /while executing/i.test(message))
    return new StoreError(`The query failed on a value: ${code}.`);
  return new StoreError(
    message
      .replace(/^.*?DB::Exception: /s, '')
      .replace(/ Expected one of: .{200,}/s, '')
      .trim(),
  );
}

let guard: Guard | undefined;

function confine(session: Session, { seconds, bytes, repo }: Limits): void {
  const withRepo = `(SELECT table AS name FROM system.columns c WHERE database = '${DATABASE}' AND c.name = 'repo')`;
  const tables = repo === undefined ? [] : namesOf(session, withRepo);
  const filters = tables.map((table) => `${quoted(`${DATABASE}.${table}`)}: ${quoted(`repo = ${quoted(repo ?? '')}`)}`);
  session.query(`USE ${DATABASE}; SET ${SETTINGS}, output_format_json_escape_forward_slashes = 0,
    ${filters.length > 0 ? `additional_table_filters = {${filters.join(', ')}},` : ''}
    max_execution_time = ${seconds}, max_memory_usage = ${bytes}, readonly = 1`);
}

/** Runs a query from outside the product, in a session of its own, and streams its rows as JSON lines. */
export async function* guardedQuery(folder: string, sql: string, limits: Limits): AsyncGenerator<string> {
  if (sql.length > MAX_QUERY_CHARS)
    throw new StoreError(`The query is past the limit of ${MAX_QUERY_CHARS} characters.`);
  const session = new Session(folder);
  try {
    guard ??= new Guard(catalogueOf(session));
    // This refuses several statements, and a FORMAT clause would break the promise of JSON lines.
    const statement = session
      .queryBind('SELECT formatQuerySingleLine({sql:String})', { sql }, 'TSVRaw')
      .trim()
      .replace(/ FORMAT \w+$/, '');
    const isAboutTables = ABOUT_TABLES.test(statement);
    if (!isAboutTables) {
      guard.checkWords(statement, limits.hiddenTables ?? []);
      guard.checkTree(
        session.query(`EXPLAIN AST ${statement}`, 'TSVRaw').trim().split('\n'),
        limits.hiddenTables ?? [],
      );
    }
    confine(session, limits);
    const chunks = isAboutTables
      ? [await session.queryAsync(statement, { format: 'JSONEachRow' })]
      : session.queryStream(statement, { format: 'JSONEachRow' });
    // The engine's own limit on rows doesn't hold for a stream.
    let left = limits.rows;
    for await (const chunk of chunks) {
      const rows = chunk.text().split('\n').filter(Boolean);
      yield* rows.slice(0, left);
      left -= rows.length;
      if (left < 0)
        throw new StoreError(`The query gives more than its limit of ${limits.rows} rows. Narrow it, or aggregate.`);
    }
  } catch (error) {
    throw refusal(error, limits);
  } finally {
    session.close();
  }
}
