import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ROWS, structureOf } from './clickhouse/connection.ts';
import type { ClickHouse } from './clickhouse/engine.ts';
import { quoted } from './clickhouse/settings.ts';
import type { Postgres, Sql } from './postgres/sql.ts';
import { whileNoneSaves } from './save-batch.ts';
import type { Store } from './store.ts';
import { StoreError } from './store-error.ts';

const PAGE_ROWS = 2000;
const PAGE_LINES = 1_000_000;
/** Each engine has made its own. */
const OWN_TABLES = ['migrations', 'pairing'];
/** These come first, since others refer to them. */
const REFERRED_TO = ['jobs', 'issues', 'verdicts'];

export type Moved = Record<'jobs' | 'log_lines' | 'tests' | 'events', number>;

const countOf = async (clickhouse: ClickHouse, table: string): Promise<number> =>
  (await clickhouse.rows<{ rows: number }>(`SELECT count() AS rows FROM ${table}`))[0]?.rows ?? 0;

/** Conditions that each take in whole jobs, and about a page of rows. */
async function pagesOf(clickhouse: ClickHouse, table: string): Promise<string[]> {
  const firsts = await clickhouse.rows<{ repo: string; id: string }>(
    `SELECT repo, job_id AS id FROM (
       SELECT repo, job_id, intDiv(sum(count()) OVER (ORDER BY repo, job_id), ${PAGE_LINES}) AS page FROM ${table} GROUP BY repo, job_id)
     ORDER BY repo, job_id LIMIT 1 BY page`,
  );
  const from = firsts.map(
    ({ repo, id }) => `(repo > ${quoted(repo)} OR repo = ${quoted(repo)} AND job_id >= ${quoted(id)})`,
  );
  return from.map((start, index) => `${start} AND NOT ${from[index + 1] ?? 'false'}`);
}

async function copyClickHouse(from: Store, to: ClickHouse): Promise<Moved> {
  // An earlier move may have been cut off.
  const tables = await to.rows<{ name: string }>(
    "SELECT name FROM system.tables WHERE database = currentDatabase() AND engine LIKE '%MergeTree' AND total_rows > 0",
  );
  await to.stopInserts();
  for (const { name } of tables) if (!OWN_TABLES.includes(name)) await to.run(`TRUNCATE TABLE ${name}`);
  const path = join(from.spool, 'moving');
  const moved: Moved = { log_lines: 0, tests: 0, events: 0, jobs: 0 };
  for (const table of Object.keys(moved) as (keyof Moved)[]) {
    const structure = await structureOf(from.clickhouse, table);
    for (const page of await pagesOf(from.clickhouse, table)) {
      await from.clickhouse.run(
        `INSERT INTO FUNCTION file(${quoted(path)}, RowBinary) SELECT * FROM ${table} WHERE ${page}`,
      );
      await to.load(`INSERT INTO ${table} SELECT * FROM ${ROWS}`, {}, { path, structure });
      await rm(path);
    }
    moved[table] = await countOf(to, table);
    const expected = await countOf(from.clickhouse, table);
    if (moved[table] !== expected)
      throw new StoreError(`${table} has ${moved[table]} rows on the server, not ${expected}. Run this again.`);
  }
  return moved;
}

/** Rows travel in Postgres's own text form, which loses nothing of any type. */
async function copyTable(from: Sql, to: Sql, table: string): Promise<void> {
  const order = table === 'issues' ? 'ORDER BY merged_into NULLS FIRST' : '';
  await from.script(`DECLARE moving CURSOR FOR SELECT t::text AS row FROM ${table} t ${order}`);
  for (;;) {
    const rows = await from.query<{ row: string }>(`FETCH ${PAGE_ROWS} FROM moving`);
    if (rows.length === 0) break;
    await to.query(
      `INSERT INTO ${table} OVERRIDING SYSTEM VALUE SELECT (typed).* FROM (SELECT unnest($1::text[])::${table} AS typed OFFSET 0) given`,
      [rows.map(({ row }) => row)],
    );
  }
  await from.script('CLOSE moving');
  const counters = await to.query<{ name: string }>(
    "SELECT attname AS name FROM pg_attribute WHERE attrelid = $1::regclass AND attidentity <> ''",
    [table],
  );
  for (const { name } of counters)
    await to.query(`SELECT setval(pg_get_serial_sequence($1, $2), max(${name})) FROM ${table}`, [table, name]);
}

async function copyPostgres(from: Postgres, to: Postgres): Promise<void> {
  const listed = await from.query<{ name: string }>(
    "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'",
  );
  const tables = new Set([...REFERRED_TO, ...listed.map(({ name }) => name)]);
  await from.transaction((source) =>
    to.transaction(async (target) => {
      for (const table of tables) {
        if (OWN_TABLES.includes(table)) continue;
        // With no job stored, all there can be is notes such as a repository's name.
        await target.script(`DELETE FROM ${table}`);
        await copyTable(source, target, table);
      }
    }),
  );
}

/** Copies an embedded store onto empty servers. Postgres comes last, in one transaction, so it is done whole or not at all. */
export async function copyStore(from: Store, to: Store): Promise<Moved> {
  const [source, target] = [await from.postgres(), await to.postgres()];
  return whileNoneSaves(from, () =>
    whileNoneSaves(to, async () => {
      if ((await target.query('SELECT FROM jobs LIMIT 1')).length > 0)
        throw new StoreError(
          'The servers already hold jobs, and a move would mix two histories. Name empty databases.',
        );
      const moved = await copyClickHouse(from, to.clickhouse);
      await copyPostgres(source, target);
      return moved;
    }),
  );
}
