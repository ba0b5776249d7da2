import pMap from 'p-map';
import {
  ignoring,
  isTrouble,
  type Provider,
  type ProviderError,
  type RemoteJob,
  type Run,
  type RunFilter,
} from '../../sources/providers/provider.ts';
import { runsLackingLogs } from '../../store/clickhouse/jobs.ts';
import { reposNamed } from '../../store/postgres/repos.ts';
import {
  markSynced,
  markSyncedUntil,
  requestsWithIssues,
  setRequestState,
  syncedStamps,
} from '../../store/postgres/syncing.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS, groupBy } from '../../triage/history.ts';
import { type CollectOptions, collect } from './collect.ts';

export const BACKFILL_MS = 7 * DAY_MS;
/** The longest absence that is caught up on unasked. */
const CATCH_UP_MS = 30 * DAY_MS;
const LISTS_AT_ONCE = 4;
/** Runs that are stored together, and so the most that an interruption can waste. */
const RUNS_IN_A_STEP = 25;
/** A run that can't be listed fails alone. With this many in a step, the provider is taken to be down. */
const MAX_UNLISTED = 8;
const FIRST_FAILURES = 5;
const BASELINE_RUNS = 2;

export interface SyncOptions extends CollectOptions {
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: { done: number; total: number; lines: number }) => void) | undefined;
}

const hasFailed = ({ outcome }: Run): boolean => outcome === 'failed';

/** The latest few of each workflow. */
export const latestOfEach = (runs: Run[], count: number): Run[] =>
  [...groupBy(runs, ({ workflow }) => workflow).values()].flatMap((group) => group.slice(0, count));

/** A failure can't be read well without a pass of the same workflow. */
export function withBaselines(failed: Run[], all: Run[]): Run[] {
  const workflows = new Set(failed.map(({ workflow }) => workflow));
  const passes = all.filter(({ outcome, workflow }) => outcome === 'passed' && workflows.has(workflow));
  return [...latestOfEach(passes, BASELINE_RUNS), ...failed];
}

/** Brings one repository's runs into the store. A run that is stored whole costs no further call until it changes. */
export class Sync {
  /** The ids of the runs that were asked for, whether stored now or before. */
  readonly runs = new Set<string>();
  /** Those of them of which something could not be had. */
  readonly unread = new Set<string>();
  readonly provider: Provider;
  lines = 0;
  readonly #store: Store;
  readonly #options: SyncOptions;
  /** What could not be had, though the rest went on. */
  readonly #misses: ProviderError[] = [];

  constructor(store: Store, provider: Provider, options: SyncOptions) {
    this.#store = store;
    this.provider = provider;
    this.#options = options;
  }

  get miss(): ProviderError | undefined {
    return this.#misses.find(({ trouble }) => trouble !== 'gone') ?? this.#misses[0];
  }

  /** Stores these runs, in this order. */
  async take(wanted: Run[]): Promise<void> {
    const { allLogs, signal, onProgress } = this.#options;
    const runs = [...new Map(wanted.map((run) => [run.id, run])).values()].filter(({ id }) => !this.runs.has(id));
    const ids = runs.map(({ id }) => id);
    const stamps = await syncedStamps(await this.#store.postgres(), this.provider.repo, ids);
    if (allLogs)
      for (const id of await runsLackingLogs(this.#store.clickhouse, this.provider.repo, ids)) stamps.delete(id);
    for (const id of ids) this.runs.add(id);
    const changed = runs.filter(({ id, stamp, outcome }) => outcome !== 'skipped' && stamps.get(id) !== stamp);
    for (let done = 0; done < changed.length; done += RUNS_IN_A_STEP) {
      signal?.throwIfAborted();
      onProgress?.({ done, total: changed.length, lines: this.lines });
      await this.#step(changed.slice(done, done + RUNS_IN_A_STEP));
    }
  }

  /** Stores the runs of a period: the latest failures, then `afterLatest` if a long first read must follow, other failures, and the rest. */
  async backfill(filter: Partial<RunFilter>, afterLatest?: () => Promise<void>): Promise<void> {
    const { repo } = this.provider;
    const sql = await this.#store.postgres();
    const now = Date.now();
    const synced = (await reposNamed(sql, [repo]))[0]?.syncedUntil;
    const syncedUntil = synced ?? now;
    const since = filter.since ?? Math.max(now - CATCH_UP_MS, Math.min(now - BACKFILL_MS, syncedUntil - DAY_MS));
    const runs: Run[] = [];
    for await (const page of this.provider.runs({ ...filter, since })) {
      this.#options.signal?.throwIfAborted();
      if (runs.push(...page) > page.length) continue;
      await this.take(withBaselines(runs.filter(hasFailed).slice(0, FIRST_FAILURES), runs));
      if (page.length - this.runs.size > RUNS_IN_A_STEP && !synced) await afterLatest?.();
    }
    await this.take([...withBaselines(runs.filter(hasFailed), runs), ...runs]);
    const leavesNoGap = since <= Math.max(syncedUntil, now - CATCH_UP_MS);
    if (!filter.branch && !filter.workflow && !this.miss && leavesNoGap) await markSyncedUntil(sql, repo, now);
  }

  /** Asks whether the requests that have issues of their own are still open. */
  async checkRequests(): Promise<void> {
    for (const number of await requestsWithIssues(await this.#store.postgres(), this.provider.repo))
      await this.checkRequest(number);
  }

  /** Webhooks come out of order, so what one `said` counts only if the provider doesn't know. */
  async checkRequest(number: number, said?: boolean): Promise<void> {
    const isOpen = (await this.provider.pullRequest(number).catch(ignoring('gone')))?.isOpen ?? said;
    if (isOpen !== undefined) await setRequestState(await this.#store.postgres(), this.provider.repo, number, isOpen);
  }

  async #step(runs: Run[]): Promise<void> {
    const jobsBy = new Map<Run, RemoteJob[]>();
    const unlisted: ProviderError[] = [];
    let stop: unknown;
    const list = async (run: Run): Promise<void> => {
      if (stop) return;
      try {
        jobsBy.set(run, await this.provider.jobsOf(run));
      } catch (error) {
        if (!isTrouble(error, 'gone', 'down') || unlisted.push(error) >= MAX_UNLISTED) stop ??= error;
      }
    };
    await pMap(runs, list, { concurrency: LISTS_AT_ONCE });
    const jobs = [...jobsBy.values()].flat().sort((a, b) => b.time - a.time);
    const { missed, lines } = await collect(this.#store, this.provider, jobs, this.#options);
    this.lines += lines;
    for (const run of runs) if (jobsBy.get(run)?.some(({ id }) => missed.has(id)) ?? true) this.unread.add(run.id);
    const whole = runs.filter(({ id, outcome }) => outcome !== 'running' && !this.unread.has(id));
    await markSynced(await this.#store.postgres(), this.provider.repo, whole);
    this.#misses.push(...unlisted, ...missed.values());
    stop ??= [...missed.values()].find(({ trouble }) => trouble === 'limit' || trouble === 'setup');
    if (stop) throw stop;
  }
}
