import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ClickHouse, openEmbeddedClickHouse } from './clickhouse/engine.ts';
import { migrateClickHouse } from './clickhouse/migrate.ts';
import { type LockOptions, lockFolder } from './lock.ts';
import type { Postgres } from './postgres/sql.ts';
import { StoreError } from './store-error.ts';

/** Raised by any release whose migrations an older one could not live with. */
export const FORMAT_VERSION = 1;

export interface Store {
  clickhouse: ClickHouse;
  /** Starts Postgres on first use, since reading logs and `sql` need none. */
  postgres(): Promise<Postgres>;
  /** Where batches gather before they are inserted. */
  spool: string;
  close(): Promise<void>;
}

const VERSION_FILE = 'culprit-format';
const OWN_NAMES = ['clickhouse', 'postgres', 'spool'];

/** Runs before any engine opens the folder, so that one which is refused stays untouched. */
async function claimFormat(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const file = join(folder, VERSION_FILE);
  const names = await readdir(folder);
  const version = Number(await readFile(file, 'utf8').catch(() => 0));
  if (version > FORMAT_VERSION) {
    throw new StoreError(
      `${folder} was written by a newer Culprit (format ${version}; this one reads ${FORMAT_VERSION}). Upgrade to open it.`,
    );
  }
  if (version === FORMAT_VERSION) return;
  const foreign = version === 0 && names.find((name) => OWN_NAMES.includes(name));
  if (foreign)
    throw new StoreError(`${folder} has a "${foreign}" that Culprit did not make. Name another folder with --data.`);
  await writeFile(`${file}.${process.pid}`, `${FORMAT_VERSION}\n`);
  await rename(`${file}.${process.pid}`, file);
}

async function startPostgres(folder: string): Promise<Postgres> {
  const [{ openEmbeddedPostgres }, { migratePostgres }] = await Promise.all([
    import('./postgres/engine.ts'),
    import('./postgres/migrate.ts'),
  ]);
  const postgres = await openEmbeddedPostgres(folder);
  await migratePostgres(postgres);
  return postgres;
}

export async function openStore(folder: string, lockOptions: LockOptions): Promise<Store> {
  await claimFormat(folder);
  const lock = await lockFolder(folder, () => openEmbeddedClickHouse(join(folder, 'clickhouse')), lockOptions);
  const clickhouse = lock.engine;
  const spool = join(folder, 'spool');
  let postgres: Promise<Postgres> | undefined;
  await rm(spool, { recursive: true, force: true });
  await mkdir(spool);
  await migrateClickHouse(clickhouse);
  return {
    clickhouse,
    spool,
    postgres: () => (postgres ??= startPostgres(join(folder, 'postgres'))),
    async close() {
      await (await postgres?.catch(() => undefined))?.close();
      clickhouse.close();
      await lock.release();
    },
  };
}
