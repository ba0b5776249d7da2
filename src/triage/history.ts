import { jobsSince, timeOfJobBefore } from '../store/clickhouse/jobs.ts';
import type { Job } from '../store/job.ts';
import type { Repo } from '../store/postgres/repos.ts';
import type { Store } from '../store/store.ts';

export const DAY_MS = 86_400_000;
/** How far back a job's blame and baseline look. */
export const LOOK_BACK_MS = 90 * DAY_MS;
/** In a busy repository, this keeps the time to a verdict from growing with its history. */
const LOOK_BACK_JOBS = 30_000;
const USUAL_DEFAULT_BRANCHES = ['main', 'master', 'trunk', 'develop'];

export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** How many of these jobs, which are in time order, started no later than `time`. */
export function countUntil(jobs: readonly Job[], time: number): number {
  let [low, high] = [0, jobs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((jobs[middle] as Job).time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The latest of these jobs that started no later than `time` and is accepted. */
export function latestUntil(jobs: readonly Job[], time: number, accept: (job: Job) => boolean): Job | undefined {
  for (let at = countUntil(jobs, time) - 1; at >= 0; at--) if (accept(jobs[at] as Job)) return jobs[at];
  return undefined;
}

/** Logs often print only the start of a hash. */
export const sameCommit = (a: string, b: string): boolean =>
  a !== '' && b !== '' && (a.startsWith(b) || b.startsWith(a));

export const shortCommit = (commit: string): string => commit.slice(0, 7);

/** Equal for all runs of one job. Each entry of a matrix has a name of its own. */
export const seriesOf = (job: Pick<Job, 'workflow' | 'name'>): string => `${job.workflow}\n${job.name}`;

/** Runs in one series are the same job unless their logs say otherwise. */
export const sameJob = (a: Job, b: Job): boolean =>
  seriesOf(a) === seriesOf(b) && (!a.nameInLog || !b.nameInLog || a.nameInLog === b.nameInLog);

/** Only a log names the base. Without it, a run's attempts are known to test one merge, and a request's runs are not. */
function sameMerge(a: Job, b: Job): boolean {
  if (a.base && b.base) return sameCommit(a.base, b.base);
  const isAboutRequest = a.pullRequest > 0 || b.pullRequest > 0 || a.base !== b.base;
  return isAboutRequest && a.run && b.run ? a.run === b.run : a.base === b.base;
}

/** Equal for jobs that tested one line of work: a branch or a pull request. Empty if unknown. */
export const laneOf = (job: Job): string => (job.pullRequest ? `pull request ${job.pullRequest}` : job.branch);

/** A repository's recent jobs, indexed for the questions that triage asks. */
export class History {
  readonly jobs: readonly Job[];
  readonly defaultBranch: string | undefined;
  readonly #byId: Map<string, Job>;
  readonly #bySeries: Map<string, Job[]>;
  readonly #byLane: Map<string, Job[]>;
  readonly #passes: Map<string, Job[]>;
  readonly #byCommit: Map<string, Job[]>;
  readonly #byRun: Map<string, Job[]>;

  constructor(jobs: readonly Job[], defaultBranch: string | null) {
    const finished = jobs.filter((job) => job.status !== 'cancelled');
    const lanes = new Set(jobs.map(laneOf));
    this.jobs = jobs;
    this.defaultBranch = defaultBranch ?? USUAL_DEFAULT_BRANCHES.find((branch) => lanes.has(branch));
    this.#byId = new Map(jobs.map((job) => [job.id, job]));
    this.#bySeries = groupBy(finished, seriesOf);
    this.#byLane = groupBy(finished, (job) => `${seriesOf(job)}\n${laneOf(job)}`);
    this.#passes = groupBy(
      jobs.filter((job) => job.status === 'passed' && job.log === 'whole'),
      seriesOf,
    );
    this.#byCommit = groupBy(jobs, (job) => shortCommit(job.commit));
    this.#byRun = groupBy(jobs, (job) => job.run);
  }

  job(id: string): Job | undefined {
    return this.#byId.get(id);
  }

  isOnDefault(job: Job): boolean {
    return laneOf(job) === this.defaultBranch;
  }

  /** The passed and failed runs of this job, on all lanes or on one. */
  runsOf(job: Job, lane?: string): readonly Job[] {
    return (
      (lane === undefined ? this.#bySeries.get(seriesOf(job)) : this.#byLane.get(`${seriesOf(job)}\n${lane}`)) ?? []
    );
  }

  /** The passing runs of this job nearest in time that have a log, earlier ones by preference. */
  passingLogs(job: Job, count: number): Job[] {
    const passes = this.#passes.get(seriesOf(job)) ?? [];
    const from = Math.max(0, countUntil(passes, job.time) - count);
    return passes.slice(from, from + count);
  }

  /** Other runs of this job that tested the same code. For a pull request, that is the same merge. */
  onSameCode(job: Job): Job[] {
    return this.onCommit(job.commit).filter((other) => other !== job && sameJob(other, job) && sameMerge(other, job));
  }

  /** The other jobs of this job's workflow run. With no run id, those of its commit. */
  siblings(job: Job): Job[] {
    const together = job.run
      ? (this.#byRun.get(job.run) ?? [])
      : this.onCommit(job.commit).filter((other) => laneOf(other) === laneOf(job));
    return together.filter((other) => other !== job && (other.name !== job.name || job.status === 'cancelled'));
  }

  onCommit(commit: string): Job[] {
    return (this.#byCommit.get(shortCommit(commit)) ?? []).filter((job) => sameCommit(job.commit, commit));
  }
}

/** The histories of these repositories, each reaching back from its own time. */
export async function loadHistories(
  store: Store,
  wanted: { repo: Repo; from: number }[],
): Promise<Map<string, History>> {
  const starts = wanted.map(({ repo, from }) => ({ repo: repo.repo, since: from }));
  const limits = await timeOfJobBefore(store.clickhouse, starts, LOOK_BACK_JOBS);
  const periods = starts.map(({ repo, since }) => ({
    repo,
    since: Math.max(since - LOOK_BACK_MS, limits.get(repo) ?? 0),
  }));
  const jobs = groupBy(await jobsSince(store.clickhouse, periods), (job) => job.repo);
  return new Map(wanted.map(({ repo }) => [repo.repo, new History(jobs.get(repo.repo) ?? [], repo.defaultBranch)]));
}
