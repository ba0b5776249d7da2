import { clip } from '../logs/line.ts';
import { safeText } from '../logs/read/redact.ts';
import type { Loop } from '../loop/loop.ts';
import { shortCommit } from '../triage/history.ts';
import type { Writers } from './agent/write.ts';
import { type Case, type Journal, Stop } from './case.ts';
import { commitOnNewBranch } from './git/branch.ts';
import { fixingGit } from './git/git.ts';
import { sourcesIn } from './git/sources.ts';
import { type Start, startOf } from './git/start.ts';
import { Worktree } from './git/worktree.ts';
import { Prover } from './proof.ts';
import { type Named, recipeFor } from './recipe.ts';
import { byFormatter, byModels, byRevert, type Remedy, type Work } from './remedies.ts';
import { type Reproduction, reproduce } from './reproduce.ts';
import { briefly, type Overseer, Runner } from './running/runner.ts';
import { SANDBOX_NEEDS, Sandbox } from './running/sandbox.ts';
import { programFolders, searchPathsIn } from './running/search-paths.ts';
import { gistOf } from './same-symptom.ts';
import { Trials } from './trials.ts';

const SUBJECT_CHARS = 72;
const SHOWN_FAILURE_CHARS = 400;

export interface FixSetting extends Pick<Work, 'maxTurns' | 'until' | 'signal'> {
  checkout: string;
  named: Named;
  /** The five decisions in a worktree, and what its `culprit.json` names. */
  openProject(root: string): Promise<{ loop: Loop; named: Named }>;
  writers: Writers;
  overseer: Overseer;
  journal: Journal;
  /** What commands may have besides: hosts, and the user's variables. */
  hosts: string[];
  variables: string[];
  /** Paths that they may not read. */
  hidden: string[];
}

export interface Change extends Pick<Remedy, 'kind' | 'subject' | 'account'> {
  branch: string;
  commit: string;
  start: Start;
  diff: string;
}

export interface Outcome {
  fixed: boolean;
  why: string;
  /** Without `fixed`, it is unverified. */
  change?: Change;
}

const times = (count: number): string => (count === 1 ? '1 run' : `${count} runs`);

async function sandboxFor(worktree: Worktree, setting: FixSetting): Promise<Sandbox | undefined> {
  const { checkout, overseer, journal } = setting;
  // A run that reached the checkout's own code would say nothing of the change.
  const sources = await sourcesIn(checkout, [...programFolders(), worktree.places.worktree]);
  const hidden = [...setting.hidden, ...sources];
  const sandbox = await Sandbox.open({ ...worktree.places, readOnly: worktree.gitPlaces, hidden });
  if (typeof sandbox !== 'string') return sandbox;
  const why = `No sandbox can start: ${safeText(sandbox)}.`;
  if (!overseer.confirm)
    throw new Stop(`${why} ${SANDBOX_NEEDS} In a terminal, you are asked before each command instead.`);
  journal.note(`${why} You will be asked before each command.`);
  return undefined;
}

/** Says what happened instead. A failure that a later commit has already fixed ends the work. */
async function whyNotReproduced(trials: Trials, start: Start, { otherFailure, runs }: Reproduction): Promise<string> {
  const isOld =
    !otherFailure && start.failedOn !== start.commit && (await trials.of(start.failedOn)).outcome === 'same';
  if (isOld)
    throw new Stop(
      `It fails on ${shortCommit(start.failedOn)}, and no longer on ${start.branch}, so there is nothing to fix.`,
    );
  const { run, isSetup, lines } = otherFailure ?? { run: { command: trials.recipe.test.script } };
  if (!lines) return `It does not reproduce: "${briefly(run.command)}" passed in ${times(runs)}.`;
  const [missing] = trials.worktree.submodules.missing;
  const advice = missing
    ? `The checkout lacks the submodule ${missing}: run "git submodule update --init --recursive".`
    : `Name another ${isSetup ? 'set-up with' : 'command with --test or'} --setup.`;
  return `It does not reproduce: "${briefly(run.command)}" fails here in another way. ${advice}\n${gistOf(lines, SHOWN_FAILURE_CHARS)}`;
}

/** A forward fix comes before a revert. Gives the first that is proven, or else one that is doubtful. */
async function bestRemedy(work: Work): Promise<Remedy | undefined> {
  let doubtful: Remedy | undefined;
  for (const attempt of [byFormatter, byModels, byRevert]) {
    const remedy = await attempt(work).catch((error) => {
      if (!(error instanceof Stop) || work.signal.aborted) throw error;
      return void work.journal.note(`  ${error.message}`);
    });
    if (remedy?.proof.standing === 'proven') return remedy;
    if (remedy?.proof.standing === 'doubtful') doubtful = remedy;
    else if (remedy) work.journal.note(`  Not accepted. ${remedy.proof.why}`);
  }
  return doubtful;
}

async function deliver({ subject: { issue }, trials, before, start }: Work, remedy: Remedy): Promise<Outcome> {
  const { worktree, recipe } = trials;
  const { kind, tree, account, proof } = remedy;
  const fixed = proof.standing === 'proven';
  const why = fixed
    ? `"${briefly(recipe.test.script)}" failed in ${before.failures} of ${times(before.runs)} before, and passed in ${before.passesNeeded} of ${before.passesNeeded} after. ${proof.why}`
    : `Unverified. ${proof.why}`;
  // A forge reads "fixes #12" in a commit as an order to close that issue, and "@name" as a mention.
  const inert = (text: string): string =>
    text.replace(/\s+/g, ' ').replace(/#(?=\d)|(?<![\w/])@(?=[\w-]+(?![\w/-]))/g, '$&\u200b');
  const subject = clip(inert(`${fixed ? '' : 'Unverified: '}${remedy.subject}`), SUBJECT_CHARS);
  const message = `${[subject, `CI failed with: ${inert(issue.title)}`, account, inert(why)].join('\n\n')}\n`;
  const stem = `culprit/${fixed ? (kind === 'revert' ? 'revert' : 'fix') : 'unverified'}-${issue.id}`;
  const { name, commit } = await commitOnNewBranch(worktree.git, { stem, parent: start.commit, tree, message });
  const diff = safeText(await worktree.diff(start.commit, tree));
  return { fixed, why, change: { kind, subject, account, branch: name, commit, start, diff } };
}

async function fixIn(
  worktree: Worktree,
  sandbox: Sandbox | undefined,
  subject: Case,
  setting: FixSetting & { start: Start },
): Promise<Outcome> {
  const { start, journal, writers } = setting;
  const { places } = worktree;
  const { loop, named } = await setting.openProject(places.worktree);
  const recipe = recipeFor(subject, places.worktree, setting.named, named);
  const searchPaths = await searchPathsIn(places.worktree, setting.checkout);
  const runner = new Runner({ ...setting, places, searchPaths, sandbox, loop, env: recipe.env });
  const trials = new Trials({ worktree, runner, recipe }, subject.symptoms);
  const commands = [...recipe.setup, recipe.test].map(({ script }) => `"${briefly(script)}"`).join(', then ');
  journal.note(`Running ${commands} on ${start.branch ?? 'commit'} ${shortCommit(start.commit)}`);
  const before = await reproduce(trials, start.commit, subject.issue.blame === 'flaky');
  const notReproduced = before.failure ? undefined : await whyNotReproduced(trials, start, before);
  journal.note(
    `  ${notReproduced?.split('\n', 1)[0] ?? `It shows the same symptom, in ${before.failures} of ${times(before.runs)}.`}`,
  );
  const prover = new Prover(trials, loop, start.commit, before);
  const work = { ...setting, subject, base: start.commit, before, trials, prover, loop };
  const remedy = await bestRemedy(work);
  if (remedy) return deliver(work, remedy);
  const lastWord = journal.entries.at(-1)?.trim().replace(/\.?$/, '.');
  const hasTried = Object.keys(writers).length > 0;
  const why =
    start.isDefault || hasTried ? lastWord : 'No formatter mends it, and only the default branch is ever reverted.';
  return {
    fixed: false,
    why: notReproduced ?? `${why}${hasTried ? '' : ' A model could write a fix: see CULPRIT_MODELS.'}`,
  };
}

/** Reproduces an issue in a worktree of its own, and leaves a fix on a new branch. Throws `Stop` where it can't go on. */
export async function fix(subject: Case, setting: FixSetting): Promise<Outcome> {
  const { checkout, overseer } = setting;
  const start = await startOf(fixingGit(checkout), subject);
  const question = `Commit ${shortCommit(start.commit)} may come from a fork. Run its code?`;
  if (start.isForeign && !(await overseer.confirm?.(question)))
    throw new Stop('This code may come from a fork, and is never run unattended. Read it, and run this in a terminal.');
  const worktree = await Worktree.add(checkout, start.commit);
  let sandbox: Sandbox | undefined;
  try {
    sandbox = await sandboxFor(worktree, setting);
    return await fixIn(worktree, sandbox, subject, { ...setting, start });
  } finally {
    await sandbox?.close();
    await worktree.remove();
  }
}
