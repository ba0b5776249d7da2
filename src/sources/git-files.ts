import { gitIn, listOf } from '../git.ts';
import type { Checkout } from './git.ts';

const MAX_FILE_BYTES = 300_000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

/** Gives no text where git fails or prints too much: these only sharpen a ranking that works without them. */
function git({ root }: Checkout, args: string[], maxBuffer = MAX_OUTPUT_BYTES): Promise<string> {
  return gitIn(root, { maxBuffer })
    .bytes(args)
    .then(String, () => '');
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
    paths: listOf(listed),
    read: (path) => git(checkout, ['cat-file', 'blob', `${hash}:${path}`], MAX_FILE_BYTES),
  };
}

/** What a commit did to these files, with the lines around each change. `hash` must come from git itself. */
export function patchOf(checkout: Checkout, hash: string, paths: string[]): Promise<string> {
  return git(checkout, ['diff-tree', '-p', '-U3', '--no-ext-diff', '--no-textconv', hash, '--', ...paths]);
}
