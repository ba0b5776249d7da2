import { execFile } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gitIn } from '../../git.ts';
import { projectRoot } from '../check/workspace.ts';

export const MAX_FILES = 100_000;
const RECENT_COMMITS = 20;
const LEFT_OUT = [
  '{.git,.hg,node_modules,__pycache__,.venv,.env,.env.*}',
  '*.{min.js,min.css,map,lock,sum,po,pot,mo,svg,csv,tsv,dat,ipynb,snap,log,pem,key,png,jpg,gif,pdf,so,pyc,gz,zip}',
  '{package-lock.json,pnpm-lock.yaml}',
];

/** The files that git would not ignore, less data, lock files and anything over 1 MB. Links are not followed. */
export async function listFiles(folder: string, maxFiles = MAX_FILES): Promise<string[]> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${folder}: no such folder`);
  const { rgPath } = await import('@vscode/ripgrep');
  // Outside a checkout, the ignore files of the folders above are someone else's.
  const ignoring = existsSync(join(projectRoot(folder), '.git')) ? [] : ['--no-require-git', '--no-ignore-parent'];
  const flags = [...ignoring, '--files', '--null', '--hidden', '--no-config', '--no-messages', '--max-filesize=1M'];
  const listing = promisify(execFile)(rgPath, [...flags, ...LEFT_OUT.map((glob) => `--glob=!${glob}`)], {
    cwd: folder,
    maxBuffer: maxFiles * 300,
  });
  // It also fails for an empty tree, and for one folder that can't be read.
  const { stdout } = await listing.catch((error) =>
    error.stdout || typeof error.code === 'number' ? error : Promise.reject(error),
  );
  const paths = (stdout as string).split('\0').filter(Boolean);
  if (paths.length > maxFiles)
    throw new RangeError(`${folder}: past the limit of ${maxFiles} files; name a folder inside it`);
  return paths.sort();
}

/** Gives nothing for a binary file, or one that can't be read. */
export function textOfFile(folder: string, path: string): string | undefined {
  try {
    const bytes = readFileSync(join(folder, path));
    return bytes.includes(0) ? undefined : bytes.toString();
  } catch {
    return undefined;
  }
}

/** From 1 for a file with uncommitted changes, down to 0 for one that no recent commit touched. */
export async function recentChanges(folder: string): Promise<Map<string, number>> {
  const names = ['--name-only', '--relative', '--no-renames'];
  const [changed = '', history = ''] = await Promise.all([
    gitIn(folder)('diff', ...names, 'HEAD'),
    gitIn(folder)('log', `-${RECENT_COMMITS}`, '--no-show-signature', '--format=%x00', ...names),
  ]).catch(() => []);
  const recency = new Map<string, number>();
  for (const [age, list] of (changed + history).split('\0').entries()) {
    const paths = list.split('\n').filter(Boolean);
    // A sweeping change says little about any one file.
    const weight = (1 - age / (RECENT_COMMITS + 1)) * Math.min(1, 10 / paths.length);
    for (const path of paths) recency.set(path, Math.max(weight, recency.get(path) ?? 0));
  }
  return recency;
}
