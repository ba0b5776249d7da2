import { StoreError } from '../store-error.ts';
import { linesOf } from './connection.ts';
import type { ClickHouse } from './engine.ts';
import { type Catalogue, Guard } from './guard.ts';
import { quoted, type Settings } from './settings.ts';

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

function refusal(error: unknown, { seconds, repo }: Limits): StoreError {
  if (error instanceof StoreError) return error;
  const { message, type } = error as Error & { type?: string };
  const code = type ?? [...message.matchAll(/\(([A-Z_]{5,})\)/g)].at(-1)?.[1] ?? '';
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

const FUNCTIONS = `SELECT f.name AS name, real.categories AS category, real.is_aggregate AS isAggregate
  FROM system.functions f JOIN system.functions real ON real.name = if(f.alias_to = '', f.name, f.alias_to)`;

/** Runs queries from outside the product. */
export class GuardedQueries {
  readonly #clickhouse: ClickHouse;
  #functions: Omit<Catalogue, 'databases'> | undefined;

  constructor(clickhouse: ClickHouse) {
    this.#clickhouse = clickhouse;
  }

  async *run(sql: string, limits: Limits): AsyncGenerator<string> {
    if (!sql.trim()) throw new StoreError('The query is empty.');
    if (sql.length > MAX_QUERY_CHARS)
      throw new StoreError(`The query is past the limit of ${MAX_QUERY_CHARS} characters.`);
    try {
      const statement = await this.#checked(sql, limits.hiddenTables ?? []);
      // The engine's own limit on rows doesn't hold for a stream.
      let left = limits.rows;
      for await (const rows of this.#clickhouse.confined(statement, await this.#settings(limits))) {
        yield* rows.slice(0, left);
        left -= rows.length;
        if (left < 0)
          throw new StoreError(`The query gives more than its limit of ${limits.rows} rows. Narrow it, or aggregate.`);
      }
    } catch (error) {
      throw refusal(error, limits);
    }
  }

  async #checked(sql: string, hiddenTables: readonly string[]): Promise<string> {
    const { text } = this.#clickhouse;
    // This refuses several statements, and a FORMAT clause would break the promise of JSON lines.
    const formatted = await text('SELECT formatQuerySingleLine({sql:String})', { sql }, 'TabSeparatedRaw');
    const statement = formatted.trim().replace(/ FORMAT \w+$/, '');
    if (ABOUT_TABLES.test(statement)) return statement;
    this.#functions ??= {
      functions: await this.#clickhouse.rows(FUNCTIONS),
      tableFunctions: await this.#names('system.table_functions'),
    };
    // A server's other databases come and go.
    const databases = await this.#names('system.databases WHERE name != currentDatabase()');
    const guard = new Guard({ ...this.#functions, databases });
    guard.checkWords(statement, hiddenTables);
    guard.checkTree(linesOf(await text(`EXPLAIN AST ${statement}`, {}, 'TabSeparatedRaw')), hiddenTables);
    return statement;
  }

  async #settings({ seconds, bytes, repo }: Limits): Promise<Settings> {
    const withRepo =
      "(SELECT table AS name FROM system.columns c WHERE database = currentDatabase() AND c.name = 'repo')";
    const filters = (repo === undefined ? [] : await this.#names(withRepo)).map(
      (table) => `${quoted(`${this.#clickhouse.database}.${table}`)}: ${quoted(`repo = ${quoted(repo ?? '')}`)}`,
    );
    return {
      ...(filters.length > 0 && { additional_table_filters: `{${filters.join(', ')}}` }),
      output_format_json_escape_forward_slashes: 0,
      max_execution_time: seconds,
      max_memory_usage: bytes,
      readonly: 1,
    };
  }

  async #names(from: string): Promise<string[]> {
    return (await this.#clickhouse.rows<{ name: string }>(`SELECT name FROM ${from}`)).map(({ name }) => name);
  }
}
