import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer, text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClickHouseError, ClickHouseLogLevel, createClient, type DataFormat } from '@clickhouse/client';
import { unreachable } from '../store-error.ts';
import { type Connection, type Params, ROWS } from './connection.ts';
import { DATABASE, quoted, SETTINGS, type Settings } from './settings.ts';

export interface ClickHouseServer {
  url: string;
  /** Makes tables replicated, on every server of this cluster. */
  cluster?: string | undefined;
}

const TIMEOUT_MS = 30 * 60_000;
const CONNECT_TIMEOUT_MS = 15_000;
/** A server refuses a parameter past 128 KiB. Escaping can double a value. */
const PARAM_BYTES = 60_000;
/** For a request that was on its way when its process died. */
const IN_TRANSIT_MS = 1000;

const REMOTE: Settings = {
  // An error then comes as a status, and never as the tail of a result.
  wait_end_of_query: 1,
  async_insert: 0,
  // A purged job's rows come again as they were, and must not be taken for a repeated insert.
  insert_deduplicate: 0,
};
const STREAMED: Settings = { wait_end_of_query: 0, cancel_http_readonly_queries_on_client_close: 1 };
/** Any replica then reads what any other has acknowledged. */
const REPLICATED: Settings = {
  insert_quorum: 'auto',
  insert_quorum_parallel: 0,
  select_sequential_consistency: 1,
  allow_nondeterministic_mutations: 1,
};

/** Sends each long array as several parameters, which the server joins. */
function inParts(sql: string, params: Params): { query: string; query_params: Params } {
  const sent = { ...params };
  const query = sql.replace(/\{(\w+):(Array\(\w+\))\}/g, (whole, name: string, type: string) => {
    const parts: unknown[][] = [[]];
    let bytes = 0;
    for (const value of Array.isArray(params[name]) ? params[name] : []) {
      bytes += Buffer.byteLength(String(value)) + 3;
      parts[Math.floor(bytes / PARAM_BYTES)] ??= [];
      parts.at(-1)?.push(value);
    }
    if (parts.length === 1) return whole;
    delete sent[name];
    for (const [index, part] of parts.entries()) sent[`${name}_${index}`] = part;
    return `arrayConcat(${parts.map((_, index) => `{${name}_${index}:${type}}`).join(', ')})`;
  });
  return { query, query_params: sent };
}

export async function openRemoteClickHouse({ url, cluster }: ClickHouseServer): Promise<Connection> {
  const address = new URL(url);
  const database = address.pathname.slice(1) || DATABASE;
  const options = {
    url: Object.assign(address, { pathname: '' }).href,
    application: 'culprit',
    request_timeout: TIMEOUT_MS,
    use_multipart_params_auto: true,
    log: { level: ClickHouseLogLevel.OFF },
  };
  const onCluster = cluster ? `ON CLUSTER ${quoted(cluster)}` : '';
  const engine = cluster ? `ENGINE = Replicated('/clickhouse/databases/${database}', 'all', '{replica}')` : '';
  const outside = createClient(options);
  try {
    // A user who may not create databases can be given one.
    const found = await outside.query({
      query: `EXISTS DATABASE \`${database}\``,
      format: 'TabSeparatedRaw',
      abort_signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS),
    });
    if ((await found.text()).trim() !== '1')
      await outside.command({ query: `CREATE DATABASE IF NOT EXISTS \`${database}\` ${onCluster} ${engine}` });
  } catch (error) {
    throw unreachable('CULPRIT_CLICKHOUSE_URL', url, error);
  } finally {
    await outside.close();
  }
  const clickhouse_settings = { ...SETTINGS, ...REMOTE, ...(cluster && REPLICATED) };
  const client = createClient({ ...options, database, clickhouse_settings });
  const failed = (error: unknown): never => {
    throw error instanceof ClickHouseError ? error : unreachable('CULPRIT_CLICKHOUSE_URL', url, error);
  };
  const insertMark = `${database} insert `;
  const insert = async (sql: string, params: Params, values: Readable): Promise<void> => {
    await readText(
      (await client.exec({ ...inParts(sql, params), values, query_id: insertMark + randomUUID() }).catch(failed))
        .stream,
    );
  };
  const run: Connection['run'] = async (sql, params = {}) => {
    const statement = cluster ? sql.replace(/^(CREATE TABLE .*ENGINE = )(?=\w*MergeTree)/s, '$1Replicated') : sql;
    const query_id = (sql.startsWith('INSERT') ? insertMark : '') + randomUUID();
    await client.command({ ...inParts(statement, params), query_id }).catch(failed);
  };
  return {
    database,
    run,
    text: async (sql, params, format) =>
      (await client.query({ ...inParts(sql, params), format: format as DataFormat }).catch(failed)).text(),
    rowBinary: async (sql, params) =>
      buffer((await client.exec(inParts(`${sql} FORMAT RowBinary`, params)).catch(failed)).stream),
    insertLines: (table, lines) =>
      insert(`INSERT INTO ${table} FORMAT JSONEachRow`, {}, Readable.from(Buffer.from(lines), { objectMode: false })),
    load: (sql, params, { path, structure }) =>
      insert(`${sql.replace(ROWS, `input(${quoted(structure)})`)} FORMAT RowBinary`, params, createReadStream(path)),
    async *confined(query, settings) {
      const result = await client
        .query({
          query,
          format: 'JSONEachRow',
          clickhouse_settings: { ...STREAMED, ...settings },
        })
        .catch(failed);
      try {
        for await (const rows of result.stream()) yield rows.map((row: { text: string }) => row.text);
      } finally {
        result.close();
      }
    },
    async stopInserts() {
      await sleep(IN_TRANSIT_MS);
      await run(`KILL QUERY ${onCluster} WHERE startsWith(query_id, ${quoted(insertMark)}) SYNC`);
    },
    close: () => client.close(),
  };
}
