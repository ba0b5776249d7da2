import { safeText } from '../../logs/read/redact.ts';
import type { Store } from '../../store/store.ts';
import { Refusal } from '../errors.ts';
import type { FixReport, FixRequest } from '../fix/fix.ts';
import { findIssue } from '../issues.ts';

const KEPT_RUNS = 100;

export interface FixRun {
  isRunning: boolean;
  /** What it has tried so far. */
  entries: string[];
  report?: FixReport;
  /** Why it gave no report. */
  error?: string;
}

type Setting = Pick<FixRequest, 'config' | 'listener' | 'checkout'> & { isAllowed: boolean };

/** The fixes that a server was asked for since it started. One runs at a time, as a process has one sandbox. */
export class FixRuns {
  readonly #store: Store;
  readonly #setting: Setting;
  readonly #runs = new Map<number, FixRun>();
  #current: { issue: number; stopping: AbortController; ended: Promise<void> } | undefined;

  constructor(store: Store, setting: Setting) {
    this.#store = store;
    this.#setting = setting;
  }

  of(issue: number): FixRun | undefined {
    return this.#runs.get(issue);
  }

  /** Gives the issue's current number as soon as the fix is under way. Nobody is asked anything, and nothing is pushed. */
  async start(id: number): Promise<number> {
    if (!this.#setting.isAllowed)
      throw new Refusal(
        `This server runs no fixes. Run "culprit fix ${id}" in a checkout, or start the server with --fix.`,
      );
    const { id: issue } = await findIssue(await this.#store.postgres(), id);
    if (this.#current)
      throw new Refusal(`Issue ${this.#current.issue} is being fixed, and only one fix can run at a time.`);
    const run: FixRun = { isRunning: true, entries: [] };
    this.#runs.delete(issue);
    this.#runs.set(issue, run);
    for (const old of [...this.#runs.keys()].slice(0, -KEPT_RUNS)) this.#runs.delete(old);
    const stopping = new AbortController();
    this.#current = { issue, stopping, ended: this.#carryOut(issue, run, stopping.signal) };
    return issue;
  }

  /** Stops the fix of this issue, or of any, and waits for it to tidy up. */
  async stop(issue?: number): Promise<void> {
    const current = this.#current;
    if (!current || current.issue !== (issue ?? current.issue)) return;
    current.stopping.abort();
    await current.ended;
  }

  async #carryOut(id: number, run: FixRun, signal: AbortSignal): Promise<void> {
    try {
      const { fixIssue } = await import('../fix/fix.ts');
      run.report = await fixIssue(
        { use: (work) => work(this.#store), close: async () => {} },
        { ...this.#setting, id, signal, confirm: undefined, onEntry: (entry) => run.entries.push(entry) },
      );
    } catch (error) {
      run.error = safeText((error as Error).message);
    } finally {
      run.isRunning = false;
      this.#current = undefined;
    }
  }
}
