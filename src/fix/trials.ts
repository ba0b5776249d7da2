import { listOf } from '../git.ts';
import { DEPENDENCY_FILE } from '../investigate/packages.ts';
import type { Line } from '../logs/line.ts';
import { concealment } from '../loop/done/concealment.ts';
import { type Counts, countsIn, linesOf as outputLines } from '../loop/done/counts.ts';
import type { TestRun } from '../loop/done/judge.ts';
import type { IssueSymptom } from '../store/postgres/symptoms.ts';
import type { Worktree } from './git/worktree.ts';
import type { Recipe } from './recipe.ts';
import type { Runner } from './running/runner.ts';
import { linesOf, showsSymptom } from './same-symptom.ts';

const MORE_SETUP_FILES = /(?:^|\/)(?:setup\.(?:py|cfg)|\.npmrc|Pipfile|requirements\/[\w-]+\.txt|mix\.exs)$/;
/** A change may make the tests hang. They get this many times what they first took, and at least a minute. */
const [SLACK, LEAST_TIMEOUT_MS] = [10, 60_000];

/** One fresh run of the failing command, or of a set-up that failed before it. */
export interface Trial {
  run: TestRun;
  /** `same` shows the issue's symptom. */
  outcome: 'passed' | 'same' | 'other';
  isSetup: boolean;
  lines: readonly Line[];
  tests: Counts | undefined;
  ms: number;
}

/** Runs the job's commands on any tree, and sets up afresh whenever its dependencies differ. */
export class Trials {
  readonly worktree: Worktree;
  readonly runner: Runner;
  readonly recipe: Recipe;
  readonly #symptoms: IssueSymptom[];
  #installed: string | undefined;
  #longestMs: number | undefined;

  constructor(parts: Pick<Trials, 'worktree' | 'runner' | 'recipe'>, symptoms: IssueSymptom[]) {
    ({ worktree: this.worktree, runner: this.runner, recipe: this.recipe } = parts);
    this.#symptoms = symptoms;
  }

  /** Has the next trial start from nothing but its tree. */
  async forget({ withCaches }: { withCaches: boolean }): Promise<void> {
    await this.worktree.clean({ withCaches });
    this.#installed = undefined;
  }

  /** Gives the trial of a set-up that fails. */
  async prepare(tree: string): Promise<Trial | undefined> {
    await this.worktree.show(tree);
    const needs = listOf(await this.worktree.git('ls-files', '--stage', '-z'))
      .map((entry) => entry.replace('\t', '/'))
      .filter((entry) => DEPENDENCY_FILE.test(entry) || MORE_SETUP_FILES.test(entry))
      .join();
    if (needs === this.#installed) return undefined;
    await this.forget({ withCaches: false });
    for (const command of this.recipe.setup) {
      const run = await this.runner.run(command);
      if (run.exitCode !== 0) return this.#trialOf(run, { isSetup: true, ms: 0 });
    }
    this.#installed = needs;
    return undefined;
  }

  async of(tree: string): Promise<Trial> {
    const failedSetup = await this.prepare(tree);
    if (failedSetup) return failedSetup;
    const start = performance.now();
    const run = await this.runner.run(this.recipe.test, this.timeoutMs);
    const ms = performance.now() - start;
    this.#longestMs ??= ms;
    return this.#trialOf(run, { isSetup: false, ms });
  }

  get isOfTests(): boolean {
    return this.#symptoms.some(({ kind }) => kind === 'test');
  }

  get timeoutMs(): number | undefined {
    return this.#longestMs && Math.max(LEAST_TIMEOUT_MS, this.#longestMs * SLACK);
  }

  async #trialOf(run: TestRun, how: Pick<Trial, 'isSetup' | 'ms'>): Promise<Trial> {
    const [lines, tests] = [await linesOf(run.output), countsIn(outputLines(run.output))];
    const hasPassed = run.exitCode === 0 && !tests?.failed;
    const isSame = !hasPassed || concealment(run.command) !== 'nothing' ? showsSymptom(lines, this.#symptoms) : false;
    return { ...how, run, lines, tests, outcome: isSame ? 'same' : hasPassed ? 'passed' : 'other' };
  }
}
