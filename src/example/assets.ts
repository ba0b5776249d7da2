import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

export const WORKFLOW = '.github/workflows/ci.yml';

// Listed by name, since a stray file in the folder would change every commit hash.
const PROJECT = [
  WORKFLOW,
  'migrations/001-orders.sql',
  'package.json',
  'scripts/env.js',
  'src/shop.js',
  'test/cart.js',
  'test/label.js',
  'test/stock.js',
] as const;

const RECORDINGS = [
  'apt-build-essential',
  'apt-postgresql-client',
  'e2e',
  'env',
  'install',
  'install-503',
  'install-no-make',
  'integration',
  'integration-race',
  'lint',
  'unit',
] as const;

/** File contents by path. */
export type Files = Readonly<Record<string, string>>;
export type Recording = (typeof RECORDINGS)[number];
export type Recordings = Readonly<Record<Recording, string>>;

export function readProject(assets: string): Promise<Files> {
  return readAll(PROJECT, (path) => join(assets, 'project', path));
}

export function readRecordings(assets: string): Promise<Recordings> {
  return readAll(RECORDINGS, (name) => join(assets, 'recordings', `${name}.txt`));
}

async function readAll<K extends string>(keys: readonly K[], pathOf: (key: K) => string): Promise<Record<K, string>> {
  // A clone on Windows may have CRLF line ends.
  const read = async (key: K): Promise<string> => (await readFile(pathOf(key), 'utf8')).replaceAll('\r\n', '\n');
  return Object.fromEntries(await Promise.all(keys.map(async (key) => [key, await read(key)])));
}
