import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Checkout } from './git.ts';

const MAX_FILE_BYTES = 300_000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

/** Gives no text where git fails or prints too much: these only sharpen a ranking that works without them. */
async function git({ root }: Checkout, args: string[], maxBuffer = MAX_OUTPUT_BYTES): Promise<string> {
  const all = ['--literal-pathspecs', '-C', root, ...args];
  return (await promisify(execFile)('git', all, { maxBuffer }).catch(() => undefined))?.stdout ?? '';
}

/** The files of one commit. */
export interface Snapshot {
  paths: string[];
  read(path: string): Promise<string>;
}

export async function snapshotOf(checkout: Checkout, commit: string): Promise<Snapshot> {
  const hash = await checkout.resolve(commit);
  const listed = hash ? await git(checkout, ['ls-tree', '-r', '-z', '--name-only', hash]) : '';
  return {
    paths: listed.split('\0').filter(Boolean),
    read: (path) => git(checkout, ['cat-file', 'blob', `${hash}:${path}`], MAX_FILE_BYTES),
  };
}

/** What a commit did to these files, with the lines around each change. `hash` must come from git itself. */
export function patchOf(checkout: Checkout, hash: string, paths: string[]): Promise<string> {
  return git(checkout, ['diff-tree', '-p', '-U3', '--no-ext-diff', '--no-textconv', hash, '--', ...paths]);
}
