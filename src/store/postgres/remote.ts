import pg from 'pg';
import { unreachable } from '../store-error.ts';
import { localLocks } from './locks.ts';
import { MIGRATING } from './migrate.ts';
import type { Postgres, Sql } from './sql.ts';

const { INT8, TIMESTAMPTZ } = pg.types.builtins;
const CONNECT_TIMEOUT_MS = 15_000;
const QUERY_CONNECTIONS = 6;
const QUEUE_CONNECTIONS = 3;
/** More than can be held at once, since one who holds a lock may need another. */
const LOCK_CONNECTIONS = 64;
/** SQLSTATEs of a lost connection, too many connections, and a shutdown. */
const SERVER_GONE = /^(?:08|53300|57P)/;

// A schema of its own lets Culprit share a database. The probes free the locks of a machine that has gone silent.
const SESSION = `SET search_path = culprit, public, extensions; SET TIME ZONE 'UTC'; SET jit = off;
  SET hnsw.iterative_scan = strict_order;
  SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3`;

type Failed = (error: unknown) => never;

function sqlOn(target: pg.Pool | pg.PoolClient, failed: Failed): Sql {
  return {
    query: async (sql, params) => (await target.query(sql, params).catch(failed)).rows,
    script: async (sql) => [await target.query(sql).catch(failed)].flat().flatMap(({ rows }) => rows),
  };
}

function poolOf(connectionString: string, max: number): pg.Pool {
  const types = new pg.TypeOverrides();
  const parseTime = pg.types.getTypeParser(TIMESTAMPTZ);
  types.setTypeParser(INT8, Number);
  types.setTypeParser(TIMESTAMPTZ, (text: string) => parseTime(text).getTime());
  const pool = new pg.Pool({
    connectionString,
    max,
    types,
    application_name: 'culprit',
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    onConnect: (client) => client.query(SESSION),
  });
  // A broken connection fails the query that next uses it. Unheard, its error would end the process.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

/** After a failure the connection is closed, which ends its transaction and frees its locks. */
async function onOwnConnection<T>(pool: pg.Pool, failed: Failed, work: (client: Sql) => Promise<T>): Promise<T> {
  const client = await pool.connect().catch(failed);
  try {
    const result = await work(sqlOn(client, failed));
    client.release();
    return result;
  } catch (error) {
    client.release(true);
    throw error;
  }
}

export async function openRemotePostgres(url: string): Promise<Postgres> {
  const [pool, lockPool] = [poolOf(url, QUERY_CONNECTIONS), poolOf(url, LOCK_CONNECTIONS)];
  const close = async (): Promise<void> => void (await Promise.all([pool.end(), lockPool.end()]));
  try {
    const { rowCount } = await pool.query("SELECT FROM pg_namespace WHERE nspname = 'culprit'");
    if (!rowCount)
      await pool.query(`${MIGRATING}; CREATE EXTENSION IF NOT EXISTS vector; CREATE SCHEMA IF NOT EXISTS culprit`);
  } catch (error) {
    await close();
    throw unreachable('CULPRIT_POSTGRES_URL', url, error);
  }
  const failed: Failed = (error) => {
    const isAboutQuery = error instanceof pg.DatabaseError && !SERVER_GONE.test(error.code ?? '');
    throw isAboutQuery ? error : unreachable('CULPRIT_POSTGRES_URL', url, error);
  };
  const inTurn = localLocks();
  return {
    ...sqlOn(pool, failed),
    transaction: (work) =>
      onOwnConnection(pool, failed, async (client) => {
        await client.query('BEGIN');
        const result = await work(client);
        await client.query('COMMIT');
        return result;
      }),
    locked: (locks, work) =>
      inTurn(locks, () =>
        onOwnConnection(lockPool, failed, async (client) => {
          await client.query("SELECT pg_advisory_lock(hashtext('culprit'), lock) FROM unnest($1::int[]) lock", [locks]);
          const result = await work();
          await client.query('SELECT pg_advisory_unlock_all()');
          return result;
        }),
      ),
    forQueue: async () => ({ connectionString: url, max: QUEUE_CONNECTIONS }),
    close,
  };
}
