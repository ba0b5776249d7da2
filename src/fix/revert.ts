import { basename } from 'node:path';
import { type Hunk, hunksAgainst, textWith, treeWith } from './git/hunks.ts';
import type { Worktree } from './git/worktree.ts';
import { isRunAsTest, isTest, PROSE, testsIn } from './tampering.ts';

/** Past this, the search settles for the smallest set that it has. */
const MAX_TRIES = 60;
const SINGLES = 12;
const PAIRS_AMONG = 6;

function isInTest(hunk: Hunk): boolean {
  const { file, edit } = hunk;
  return (
    isTest(file.path) ||
    (edit !== undefined && testsIn(file.path, file.lines.join('')) !== testsIn(file.path, textWith(file, [hunk])))
  );
}

/** The fewest of these that pass: one, else all of them pared down until none can be spared, else two. */
export async function fewest<T>(all: T[], check: (some: T[]) => Promise<boolean>): Promise<T[] | undefined> {
  const tried = new Map<string, boolean>();
  const passes = async (some: T[]): Promise<boolean> => {
    const key = some.map((item) => all.indexOf(item)).join();
    if (!tried.has(key) && some.length > 0 && tried.size < MAX_TRIES) tried.set(key, await check(some));
    return tried.get(key) ?? false;
  };
  for (const item of all.slice(0, SINGLES)) if (await passes([item])) return [item];
  let kept = (await passes(all)) ? all : undefined;
  for (let size = Math.ceil(all.length / 2); kept && size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let at = kept.length - size; at > -size; at -= size) {
      const without: T[] = kept.filter((_, index) => index < at || index >= at + size);
      if (await passes(without)) kept = without;
    }
  }
  if (kept && kept.length <= 2) return kept;
  const leading = all.slice(0, PAIRS_AMONG);
  for (const pair of leading.flatMap((first, at) => leading.slice(at + 1).map((second) => [first, second])))
    if (await passes(pair)) return pair;
  return kept;
}

export interface Revert {
  tree: string;
  undone: number;
  /** The hunks that could have been undone. */
  of: number;
}

/** Undoes as little of a commit as makes the command pass, and nothing of a test. `output` hints at the files that matter. */
export async function smallestRevert(
  worktree: Worktree,
  { base, commit, script, output }: Record<'base' | 'commit' | 'script' | 'output', string>,
  passes: (tree: string) => Promise<boolean>,
): Promise<Revert | undefined> {
  const every = await hunksAgainst(worktree, commit, base);
  const rank = ({ file: { path } }: Hunk): number => (output.includes(basename(path)) ? 0 : PROSE.test(path) ? 2 : 1);
  const scripts = new Set<string>();
  for (const path of new Set(every.map(({ file }) => file.path)))
    if (await isRunAsTest(worktree, base, script, path)) scripts.add(path);
  const hunks = every
    .filter((hunk) => !isInTest(hunk) && !scripts.has(hunk.file.path))
    .sort((a, b) => rank(a) - rank(b));
  const undone = await fewest(hunks, async (some) => passes(await treeWith(worktree, base, some)));
  return undone && { tree: await treeWith(worktree, base, undone), undone: undone.length, of: every.length };
}
