import { concealment } from '../loop/done/concealment.ts';
import type { Loop } from '../loop/loop.ts';
import type { Reproduction } from './reproduce.ts';
import { tamperingIn } from './tampering.ts';
import type { Trial, Trials } from './trials.ts';

/** `doubtful` passes, but only with tests that it has changed. */
export interface Proof {
  standing: 'proven' | 'doubtful' | 'failed';
  why: string;
  /** The run that failed. */
  trial?: Trial;
  /** What the last run counted, if all passed. */
  tests?: Trial['tests'];
}

const failed = (why: string, trial?: Trial): Proof => ({ standing: 'failed', why, trial });

/** Judges a change from fresh runs of the command that failed, and never from anyone's word. */
export class Prover {
  readonly #trials: Trials;
  readonly #loop: Pick<Loop, 'done'>;
  readonly #base: string;
  readonly #before: Reproduction;

  constructor(trials: Trials, loop: Pick<Loop, 'done'>, base: string, before: Reproduction) {
    this.#trials = trials;
    this.#loop = loop;
    this.#base = base;
    this.#before = before;
  }

  /** Enough to choose among changes: one pass, or for a flake as many as tell it from luck. */
  async passes(tree: string): Promise<boolean> {
    const { isFlaky, passesNeeded } = this.#before;
    return (await this.#judge(tree, isFlaky ? passesNeeded : 1)).standing === 'proven';
  }

  /** For a change that code made. It is run from a clean worktree. */
  async prove(tree: string, { withCaches = false } = {}): Promise<Proof> {
    await this.#trials.forget({ withCaches });
    return this.#judge(tree, this.#before.passesNeeded);
  }

  /** For a change that a model made, which may have gone for the tests. `hasRunCommands`, it may have gone for the caches. */
  async proveWritten(tree: string, hasRunCommands: boolean): Promise<Proof> {
    const { worktree, recipe } = this.#trials;
    if ((await worktree.changedPaths(this.#base, tree)).length === 0) return failed('Nothing was changed.');
    const { guarded, keepsChecks, cheat } = await tamperingIn(worktree, this.#base, tree, recipe.test.script);
    if (cheat) return failed(cheat);
    const quick = await this.#judge(tree, 1, { againstWeakening: true });
    if (quick.standing === 'failed') return quick;
    if (!this.#before.failure)
      return { standing: 'doubtful', why: 'The failure does not show here, so no run can prove a fix.' };
    const [was, now] = [this.#before.failure.tests, quick.tests];
    // Cases may be listed in any file. This is a doubt and no more, since a runner may count one test's failures singly.
    if (was && now && !now.isAtLeast && this.#trials.isOfTests && now.passed < was.passed + was.failed)
      return {
        standing: 'doubtful',
        why: `Only ${now.passed} tests passed, of the ${was.passed + was.failed} that ran before.`,
      };
    if (guarded.length > 0 && !(this.#before.isFlaky && keepsChecks)) {
      const untouched = await worktree.withPathsFrom(tree, this.#base, guarded);
      if ((await this.prove(untouched, { withCaches: hasRunCommands })).standing === 'failed')
        return {
          standing: 'doubtful',
          why: `It passes only with its changes to ${guarded.join(', ')}, which decide what is checked.`,
        };
    }
    return this.prove(tree, { withCaches: hasRunCommands });
  }

  async #judge(tree: string, times: number, { againstWeakening = false } = {}): Promise<Proof> {
    const { failure, otherFailure } = this.#before;
    const first = failure ?? otherFailure;
    // One test may fail several times over, so only one more pass is certain.
    const due = (first?.tests?.passed ?? 0) + Number(Boolean(failure?.tests?.failed) && this.#trials.isOfTests);
    let proof = failed('Nothing was run.');
    for (let pass = 0; pass < times; pass++) {
      const trial = await this.#trials.of(tree);
      if (trial.isSetup) return failed('The set-up fails.', trial);
      // A pipe that let this very failure through hides nothing.
      const isStatusSound = Boolean(first?.run.exitCode) && concealment(trial.run.command) !== 'nothing';
      const judgement = await this.#loop.done(isStatusSound ? { ...trial.run, command: 'step' } : trial.run, {
        base: againstWeakening ? this.#base : null,
        expectsTests: (first?.tests ?? trial.tests) !== undefined,
      });
      // Where the failure doesn't show, the command may fail here for reasons of its own.
      if (!failure && otherFailure && judgement.reason !== 'weakened')
        return { standing: 'doubtful', why: judgement.why };
      if (!judgement.done) return failed(pass > 0 ? `Run ${pass + 1} failed: ${judgement.why}` : judgement.why, trial);
      if (trial.outcome === 'same') return failed('The symptom still shows.', trial);
      const passed = trial.tests?.passed ?? 0;
      if (passed < due && !trial.tests?.isAtLeast)
        return failed(`Only ${passed} tests passed, of at least ${due}.`, trial);
      proof = { standing: 'proven', why: judgement.why, tests: trial.tests };
    }
    return proof;
  }
}
