import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { whileNoneSaves } from './save-batch.ts';
import type { Servers, Store } from './store.ts';

export interface Census {
  /** In Postgres's ledger. */
  stored: number;
  unjudged: number;
  /** The rest is counted in ClickHouse. */
  jobs: number;
  jobsInViews: number;
  lines: number;
  /** As their jobs' rows have it. */
  expectedLines: number;
}

/** Counts the same things in both engines, which agree in a sound store. */
export function censusOf(store: Store): Promise<Census> {
  return whileNoneSaves(store, async () => {
    const [ledger] = await (await store.postgres()).query<Census>(
      "SELECT count(*) AS stored, count(*) FILTER (WHERE state = 'waiting') AS unjudged FROM jobs",
    );
    const [tables] = await store.clickhouse.rows<Census>(
      `SELECT (SELECT count() FROM jobs) AS jobs, (SELECT sum(jobs) FROM outcome_counts) AS jobsInViews,
         (SELECT count() FROM log_lines) AS lines,
         (SELECT sum(last_line - first_line + 1) FROM jobs WHERE last_line > 0) AS expectedLines`,
    );
    return { ...ledger, ...tables } as Census;
  });
}

async function isPostgresUsed(url: string): Promise<boolean> {
  const postgres = await (await import('./postgres/remote.ts')).openRemotePostgres(url);
  const tables = await postgres.query("SELECT FROM pg_tables WHERE schemaname = 'culprit'").finally(postgres.close);
  return tables.length > 0;
}

async function isClickHouseUsed(server: NonNullable<Servers['clickhouse']>): Promise<boolean> {
  const { text, close } = await (await import('./clickhouse/remote.ts')).openRemoteClickHouse(server);
  return (await text('EXISTS TABLE pairing', {}, 'TabSeparatedRaw').finally(close)).trim() === '1';
}

/** Whether each engine has been used. Unlike opening the store, asking binds no empty engine to the other. */
export const usedEngines = (folder: string, { postgres, clickhouse }: Servers): Promise<boolean>[] => [
  postgres ? isPostgresUsed(postgres) : Promise.resolve(existsSync(join(folder, 'postgres'))),
  clickhouse ? isClickHouseUsed(clickhouse) : Promise.resolve(existsSync(join(folder, 'clickhouse'))),
];
