import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { PGlite, type Transaction, types } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import { engineCode } from './engine-code.ts';
import { localLocks } from './locks.ts';
import type { Postgres, Sql } from './sql.ts';

const parseTime = types.parsers[types.TIMESTAMPTZ] as (text: string) => Date;
const OPTIONS = {
  extensions: { vector },
  // The default of 128 MB is all touched at each start, and the system's file cache does the same job.
  startParams: [...PGlite.defaultStartParams, '-c', 'shared_buffers=16MB'],
};
const READING = { parsers: { [types.INT8]: Number, [types.TIMESTAMPTZ]: (text: string) => parseTime(text).getTime() } };

function sqlOn(target: PGlite | Transaction): Sql {
  return {
    query: async <Row>(sql: string, params?: unknown[]) => (await target.query<Row>(sql, params, READING)).rows,
    script: async (sql) => (await target.exec(sql, READING)).flatMap(({ rows }) => rows),
  };
}

const start = async (folder: string, loadDataDir?: Blob): Promise<PGlite> =>
  PGlite.create(folder, { ...OPTIONS, loadDataDir, pgliteWasmModule: await engineCode() });

/**
 * Unpacks the empty cluster that the build made, which is seconds faster than initialising one.
 * A marker stands beside it until it is whole, so that what a kill leaves behind is started afresh.
 */
async function createCluster(folder: string, unfinished: string): Promise<PGlite> {
  await writeFile(unfinished, '');
  await rm(folder, { recursive: true, force: true });
  const template = await readFile(createRequire(import.meta.url).resolve('#empty-postgres'));
  const loadDataDir = new Blob([await promisify(gunzip)(template)], { type: 'application/x-tar' });
  const pglite = await start(folder, loadDataDir);
  await rm(unfinished);
  return pglite;
}

/** PGlite takes no lock of its own. The caller must hold the data folder's. */
export async function openEmbeddedPostgres(folder: string): Promise<Postgres> {
  const unfinished = `${folder}.unfinished`;
  const isWhole = existsSync(folder) && !existsSync(unfinished);
  const pglite = await (isWhole ? start(folder) : createCluster(folder, unfinished));
  await pglite.exec("SET TIME ZONE 'UTC'; SET hnsw.iterative_scan = strict_order");
  return {
    ...sqlOn(pglite),
    transaction: (work) => pglite.transaction((transaction) => work(sqlOn(transaction))),
    locked: localLocks(),
    forQueue: async () => ({ db: (await import('pg-boss')).fromPglite(pglite), backend: 'pglite' }),
    close: () => pglite.close(),
  };
}
