import { commitAt, holds } from '../git.ts';
import { shortCommit } from '../triage/history.ts';
import { Stop } from './case.ts';
import { isShallow } from './git/git.ts';
import type { Reproduction } from './reproduce.ts';
import type { Trials } from './trials.ts';

/** How far back to look for a commit that passes, in steps that double. */
const LOOK_BACK = [1, 2, 4, 8, 16, 32, 64, 128, 256];

type Mark = 'good' | 'bad' | 'skip';

export interface Leads {
  bad: string;
  lastGood: string | null;
  suspects: string[];
}

/** The commit that `git bisect` finds to bring the symptom. Each commit that decides it has been run here. */
export async function guiltyCommit(
  trials: Trials,
  before: Reproduction,
  { bad, lastGood, suspects }: Leads,
): Promise<string> {
  const { git } = trials.worktree;
  const marks = new Map<string, Mark>([[bad, 'bad']]);
  const markOf = async (commit: string): Promise<Mark> => {
    for (let run = 0; run < (before.isFlaky ? before.passesNeeded : 1) && !marks.has(commit); run++) {
      const { outcome, tests } = await trials.of(commit);
      // Another failure may hide this one, unless the tests got to run.
      if (outcome === 'same' || (outcome === 'other' && !tests)) marks.set(commit, outcome === 'same' ? 'bad' : 'skip');
    }
    marks.set(commit, marks.get(commit) ?? 'good');
    return marks.get(commit) as Mark;
  };
  const ancestor = async (name: string): Promise<string | undefined> => {
    const commit = await commitAt(git, name);
    return commit && (await holds(git, bad, commit)) ? commit : undefined;
  };
  // A right suspect ends the search in two runs.
  const [suspect] = suspects;
  const guesses = [
    ...(suspect ? [`${suspect}^`] : []),
    ...(lastGood ? [lastGood] : []),
    ...LOOK_BACK.map((back) => `${bad}~${back}`),
  ];
  const oldest = (await git('rev-list', '--first-parent', `--max-count=${LOOK_BACK.at(-1)}`, bad))
    .split('\n')
    .at(-1) as string;
  let good: string | undefined;
  for (const guess of [...guesses, oldest]) {
    const commit = good ? undefined : await ancestor(guess);
    if (commit && (await markOf(commit)) === 'good') good = commit;
  }
  if (!good) {
    throw new Stop(
      (await isShallow(git))
        ? 'The clone is shallow, and has no commit from before the failure. Run "git fetch --unshallow".'
        : 'No earlier commit passes here either, so no commit is to blame.',
    );
  }
  const likely = suspect && (await ancestor(suspect));
  if (likely) await markOf(likely);
  let newest = bad;
  for (const [commit, mark] of marks)
    if (mark === 'bad' && (await holds(git, commit, good)) && (await holds(git, newest, commit))) newest = commit;
  try {
    await git('bisect', 'start', '--no-checkout', newest, good);
    for (;;) {
      const open = (await git('rev-list', 'refs/bisect/bad', '--not', '--glob=refs/bisect/good-*')).split('\n');
      if (open.length === 1) return open[0] as string;
      const next = await git('rev-parse', 'BISECT_HEAD');
      if ((await git.maybe('bisect', await markOf(next), next)) === undefined)
        throw new Stop(
          `git bisect can't tell among ${open.slice(0, 5).map(shortCommit).join(', ')}, which fail in other ways.`,
        );
    }
  } finally {
    await git.maybe('bisect', 'reset');
  }
}
