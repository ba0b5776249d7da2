import { existsSync } from 'node:fs';
import { readFile, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { PGlite, type Transaction, types } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import type { Postgres, Sql } from './sql.ts';

const parseTime = types.parsers[types.TIMESTAMPTZ] as (text: string) => Date;
const OPTIONS = {
  extensions: { vector },
  parsers: { [types.INT8]: Number, [types.TIMESTAMPTZ]: (text: string) => parseTime(text).getTime() },
};

function sqlOn(target: PGlite | Transaction): Sql {
  return {
    query: async <Row>(sql: string, params?: unknown[]) => (await target.query<Row>(sql, params)).rows,
    script: async (sql) => void (await target.exec(sql)),
  };
}

/**
 * Unpacks the empty cluster that the build made, which is seconds faster than initialising one.
 * It gets its real name only when whole, so a kill can't leave half a cluster there.
 */
async function createCluster(folder: string): Promise<void> {
  const unfinished = `${folder}.new`;
  await rm(unfinished, { recursive: true, force: true });
  const template = await readFile(createRequire(import.meta.url).resolve('#empty-postgres'));
  const cluster = await PGlite.create(unfinished, {
    ...OPTIONS,
    loadDataDir: new Blob([template], { type: 'application/gzip' }),
  });
  await cluster.close();
  await rename(unfinished, folder);
}

/** PGlite takes no lock of its own. The caller must hold the data folder's. */
export async function openEmbeddedPostgres(folder: string): Promise<Postgres> {
  if (!existsSync(folder)) await createCluster(folder);
  const pglite = await PGlite.create(folder, OPTIONS);
  await pglite.exec("SET TIME ZONE 'UTC'");
  return {
    ...sqlOn(pglite),
    transaction: (work) => pglite.transaction((transaction) => work(sqlOn(transaction))),
    close: () => pglite.close(),
  };
}
