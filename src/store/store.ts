import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection } from './clickhouse/connection.ts';
import { type ClickHouse, clickHouseOn } from './clickhouse/engine.ts';
import { migrateClickHouse } from './clickhouse/migrate.ts';
import type { ClickHouseServer } from './clickhouse/remote.ts';
import { knock } from './door/guest.ts';
import { claimFormat } from './format.ts';
import { type LockOptions, lockFolder } from './lock.ts';
import { pair } from './pairing.ts';
import { engineCode } from './postgres/engine-code.ts';
import type { Postgres } from './postgres/sql.ts';

/** A spool file this old was left by a kill, whoever else is at work. */
const ABANDONED_MS = 86_400_000;

export interface Store {
  clickhouse: ClickHouse;
  /** Starts Postgres on first use, since reading logs and `sql` need none. */
  postgres(): Promise<Postgres>;
  folder: string;
  /** Where batches gather before they are inserted. */
  spool: string;
  /** Whether this process holds the folder, uses it through `culprit serve`, or needs only servers. */
  role: 'holder' | 'guest' | 'client';
  /** The engines that are not embedded. */
  servers: Servers;
  close(): Promise<void>;
}

/** An engine with no server named is embedded. */
export interface Servers {
  postgres?: string | undefined;
  clickhouse?: ClickHouseServer | undefined;
}

/** How the engines are reached, and what must be let go after them. */
interface Access extends Pick<Store, 'role'> {
  connection?: Connection;
  postgres?: Postgres;
  release(): Promise<void>;
}

async function accessTo(folder: string, servers: Servers, options: LockOptions): Promise<Access> {
  if (servers.postgres && servers.clickhouse) return { role: 'client', release: async () => {} };
  const open = async (): Promise<Connection | undefined> => {
    if (!servers.postgres) engineCode().catch(() => {});
    return (await import('./clickhouse/embedded.ts')).openEmbeddedClickHouse(join(folder, 'clickhouse'));
  };
  const lock = await lockFolder(folder, { open, knock: () => knock(folder) }, options);
  if ('door' in lock) return { role: 'guest', ...lock.door, release: lock.door.connection.close };
  const release = (): Promise<void> => lock.engine.close().finally(lock.release);
  return { role: 'holder', connection: lock.engine, release };
}

async function startPostgres(folder: string, url: string | undefined, clickhouse: ClickHouse): Promise<Postgres> {
  const postgres = url
    ? await (await import('./postgres/remote.ts')).openRemotePostgres(url)
    : await (await import('./postgres/embedded.ts')).openEmbeddedPostgres(join(folder, 'postgres'));
  try {
    await (await import('./postgres/migrate.ts')).migratePostgres(postgres);
    await pair(postgres, clickhouse);
    return postgres;
  } catch (error) {
    await postgres.close();
    throw error;
  }
}

async function tidySpool(spool: string, olderThanMs: number): Promise<void> {
  await mkdir(spool, { recursive: true });
  for (const path of (await readdir(spool)).map((name) => join(spool, name))) {
    const written = (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;
    if (written <= Date.now() - olderThanMs) await rm(path, { force: true });
  }
}

export async function openStore(folder: string, options: LockOptions & { servers?: Servers }): Promise<Store> {
  const { servers = {} } = options;
  await claimFormat(folder);
  const access = await accessTo(folder, servers, options);
  const { role } = access;
  let remote: Connection | undefined;
  let postgres = access.postgres && Promise.resolve(access.postgres);
  const close = async (): Promise<void> => {
    await (await postgres?.catch(() => undefined))?.close();
    await remote?.close();
    await access.release();
  };
  try {
    if (servers.clickhouse && role !== 'guest')
      remote = await (await import('./clickhouse/remote.ts')).openRemoteClickHouse(servers.clickhouse);
    const clickhouse = clickHouseOn((remote ?? access.connection) as Connection);
    const spool = join(folder, 'spool');
    await tidySpool(spool, role === 'holder' ? 0 : ABANDONED_MS);
    await migrateClickHouse(clickhouse);
    const start = (): Promise<Postgres> => startPostgres(folder, servers.postgres, clickhouse);
    return { clickhouse, folder, spool, role, servers, postgres: () => (postgres ??= start()), close };
  } catch (error) {
    await close();
    throw error;
  }
}
