import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { StoreError } from './store-error.ts';

/** Raised by any release whose migrations an older one could not live with. */
export const FORMAT_VERSION = 1;

const VERSION_FILE = 'culprit-format';
const OWN_NAMES = ['clickhouse', 'postgres', 'spool'];

/** Runs before any engine opens the folder, so that one which is refused stays untouched. */
export async function claimFormat(folder: string): Promise<void> {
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
