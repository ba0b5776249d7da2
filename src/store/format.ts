import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FORMAT_FILE, FORMAT_VERSION, formatOf } from '../decide/folder.ts';
import { MIGRATIONS as OF_CLICKHOUSE } from './clickhouse/migrate.ts';
import { MIGRATIONS as OF_POSTGRES } from './postgres/migrate.ts';
import { StoreError } from './store-error.ts';

const MIGRATIONS = OF_CLICKHOUSE.length + OF_POSTGRES.length;
const OWN_NAMES = ['clickhouse', 'postgres', 'spool'];

/** Throws for a folder that this release may not use, and says whether it is marked as this release's. It only reads. */
export async function checkFormat(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch((): string[] => []);
  const format = formatOf(folder, MIGRATIONS);
  const foreign = !format && names.find((name) => OWN_NAMES.includes(name));
  if (foreign)
    throw new StoreError(`${folder} has a "${foreign}" that Culprit did not make. Name another folder with --data.`);
  return format?.[0] === FORMAT_VERSION && format[1] === MIGRATIONS;
}

/** Runs before any engine opens the folder, so that one which is refused stays untouched. */
export async function claimFormat(folder: string): Promise<void> {
  if (await checkFormat(folder)) return;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const [file, draft] = [join(folder, FORMAT_FILE), join(folder, `${FORMAT_FILE}.${process.pid}`)];
  try {
    await writeFile(draft, `${FORMAT_VERSION} ${MIGRATIONS}\n`);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
