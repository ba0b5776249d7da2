import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';

/** `.ci/run` starts one. Without it, Postgres stays embedded, and tests of several workers are skipped. */
export const POSTGRES = process.env.TEST_POSTGRES_URL;

let clickhouse = process.env.TEST_CLICKHOUSE_URL;

async function startFront(scratch) {
  const script = join(process.cwd(), 'test/support/clickhouse-front.mjs');
  const child = spawn(process.execPath, [script, mkdtempSync(join(scratch, 'front-'))], { stdio: 'pipe' });
  const [line] = await once(child.stdout, 'data');
  for (const part of [child, child.stdin, child.stdout, child.stderr.resume()]) part.unref();
  return String(line).trim();
}

/** The variables that name an empty database on each server. */
export async function emptyServers(scratch = process.env.TEST_SCRATCH) {
  const name = `test_${randomUUID().slice(0, 8)}`;
  const at = (url) => Object.assign(new URL(url), { pathname: name }).href;
  clickhouse ??= startFront(scratch);
  const env = { CULPRIT_CLICKHOUSE_URL: at(await clickhouse) };
  if (!POSTGRES) return env;
  const client = new pg.Client(POSTGRES);
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
  return { ...env, CULPRIT_POSTGRES_URL: at(POSTGRES) };
}
