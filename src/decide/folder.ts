import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** Raised by a release that changes the folder in a way that no engine's migration records. */
export const FORMAT_VERSION = 1;
/** Holds the format's version, and how many migrations the engines have had. */
export const FORMAT_FILE = 'culprit-format';

export const defaultDataFolder = (env = process.env): string =>
  resolve(env.CULPRIT_DATA || envPaths('culprit', { suffix: '' }).data);

/** Where the decision log and all that is learnt from it are kept. */
export const decisionsFolder = (dataFolder: string): string => join(dataFolder, 'decisions');

/** Nothing, if no engine has used the folder. It throws for one that a newer release wrote, and only reads. */
export function formatOf(folder: string, knownMigrations = Infinity): [format: number, migrations: number] | undefined {
  const file = join(folder, FORMAT_FILE);
  if (!existsSync(file)) return undefined;
  const [, format, migrations = 0] = /^(\d+)(?: (\d+))?$/.exec(readFileSync(file, 'utf8').trim()) ?? [];
  if (!format)
    throw new Error(`${file} is damaged, or was written by a newer Culprit. Upgrade, or restore the folder's backup.`);
  if (Number(format) > FORMAT_VERSION || Number(migrations) > knownMigrations)
    throw new Error(
      `${folder} was written by a newer Culprit. Upgrade to open it, or name another folder with --data.`,
    );
  return [Number(format), Number(migrations)];
}
