import { safeText } from '../logs/read/redact.ts';
import { shortCommit } from '../triage/history.ts';
import { type Writing, writeFix } from './agent/write.ts';
import { guiltyCommit } from './bisect.ts';
import { formatterIn } from './formatter.ts';
import type { Start } from './git/start.ts';
import type { Proof } from './proof.ts';
import { smallestRevert } from './revert.ts';
import { briefly } from './running/runner.ts';

/** A change, and how it stands. */
export interface Remedy {
  kind: 'format' | 'written' | 'revert';
  tree: string;
  subject: string;
  /** How it was made. */
  account: string;
  proof: Proof;
}

export interface Work extends Writing {
  start: Start;
}

export async function byFormatter({ before, trials, prover, base, journal }: Work): Promise<Remedy | undefined> {
  const { worktree, runner, recipe } = trials;
  const script = before.failure && formatterIn(recipe.test.script, before.failure.lines);
  if (!script) return undefined;
  journal.note(`Formatting with "${briefly(script)}"`);
  await trials.prepare(base);
  await worktree.capture(() => runner.run({ ...recipe.test, script, isUntrusted: true }, trials.timeoutMs));
  const tree = await worktree.staged();
  if ((await worktree.changedPaths(base, tree)).length === 0) return void journal.note('  It changed nothing.');
  return {
    kind: 'format',
    tree,
    subject: 'Format the code',
    account: `Ran "${briefly(script)}".`,
    proof: await prover.prove(tree),
  };
}

export async function byModels(work: Work): Promise<Remedy | undefined> {
  const written = Object.keys(work.writers).length > 0 && (await writeFix(work));
  if (!written) return undefined;
  const { tree, proof, subject = `Fix "${work.subject.issue.title}"`, by } = written;
  return { kind: 'written', tree, subject, account: `Written by ${by}.`, proof };
}

/** Only the default branch is put back. Undoing a pull request would be no help to its author. */
export async function byRevert({
  start,
  before,
  subject: { finding },
  trials,
  prover,
  base,
  journal,
}: Work): Promise<Remedy | undefined> {
  if (!before.failure || !start.isDefault) return undefined;
  const { worktree } = trials;
  journal.note('Looking for the guilty commit');
  await trials.forget({ withCaches: false });
  const leads = { bad: base, lastGood: finding.lastGood, suspects: finding.suspects.map(({ commit }) => commit) };
  const commit = await guiltyCommit(trials, before, leads);
  const title = safeText(await worktree.git('log', '-1', '--no-show-signature', '--format=%s', commit));
  journal.note(`  git bisect confirms ${shortCommit(commit)} ${title}`);
  await trials.forget({ withCaches: false });
  const failure = { script: trials.recipe.test.script, output: before.failure.run.output };
  const revert = await smallestRevert(worktree, { base, commit, ...failure }, (tree) => prover.passes(tree));
  if (!revert)
    return void journal.note(
      `  Undoing ${shortCommit(commit)}, but for its tests, does not make the command pass. If it fails for two reasons, narrow it with --test.`,
    );
  const isWhole = revert.undone === revert.of;
  return {
    kind: 'revert',
    tree: revert.tree,
    subject: `Revert ${isWhole ? '' : 'part of '}"${title}"`,
    account: `This reverts ${isWhole ? '' : `${revert.undone} of the ${revert.of} hunks of `}commit ${commit}, which git bisect found.`,
    proof: await prover.prove(revert.tree),
  };
}
