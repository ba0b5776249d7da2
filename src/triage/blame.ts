import type { Job } from '../store/job.ts';
import type { Blame } from '../store/postgres/verdicts.ts';
import { type Failure, failuresBy } from './failures.ts';
import {
  countUntil,
  DAY_MS,
  groupBy,
  type History,
  laneOf,
  latestUntil,
  sameCommit,
  sameJob,
  shortCommit,
} from './history.ts';

/** A symptom that comes and goes this often on the default branch is taken to be there even while jobs pass. */
const INTERMITTENT_SPELLS = 3;
const SAME_SPELL_MS = 7 * DAY_MS;

export interface Blamed {
  blame: Blame;
  proof: string | null;
}

const UNKNOWN: Blamed = { blame: 'unknown', proof: null };

/** Where and when one symptom has shown. */
interface Trail {
  onDefault: Job[];
  /** Its first job on each branch or pull request besides the default branch. */
  elsewhere: Job[];
  comesAndGoes: boolean;
  passedOnRetry: boolean;
}

/** Blames jobs on proof alone, since "not your change" is acted on. */
export class Blamer {
  readonly #history: History;
  readonly #trails = new Map<string, Trail>();

  constructor(history: History, failures: Failure[]) {
    this.#history = history;
    // Symptoms that always show together share a trail.
    const byJobs = new Map<string, Trail>();
    for (const [fingerprint, group] of failuresBy(failures, ({ fingerprints }) => fingerprints)) {
      const ids = group.map(({ id }) => id).join('\n');
      const trail = byJobs.get(ids) ?? this.#trailOf(group.map(({ job }) => job));
      byJobs.set(ids, trail);
      this.#trails.set(fingerprint, trail);
    }
  }

  blame({ job, outage, fingerprints }: Failure): Blamed {
    if (outage) return { blame: 'infra', proof: outage };
    const retry = this.#passOnSameCode(job);
    if (retry) return { blame: 'flaky', proof: `job ${retry.id} passed on the same code` };
    if (!laneOf(job)) return UNKNOWN;
    const trails = [...new Set(fingerprints.map((fingerprint) => this.#trails.get(fingerprint) as Trail))];
    const witnesses = trails.map((trail) => this.#witnessOnDefault(job, trail));
    const [witness] = witnesses;
    if (witness && witnesses.every(Boolean)) {
      return { blame: 'main', proof: `job ${witness.id} fails the same way on ${witness.branch}, without this change` };
    }
    for (const [index, trail] of trails.entries()) {
      const passed = !witnesses[index] && this.#passWithoutChange(job, trail);
      if (!passed) continue;
      const where = `${laneOf(passed)}${passed.commit && ` at ${shortCommit(passed.commit)}`}`;
      return { blame: 'change', proof: `job ${passed.id} passed on ${where}, without this change` };
    }
    return UNKNOWN;
  }

  #trailOf(jobs: Job[]): Trail {
    const onDefault = jobs.filter((job) => this.#history.isOnDefault(job));
    const lanes = groupBy(
      jobs.filter((job) => !this.#history.isOnDefault(job)),
      laneOf,
    );
    const spells = onDefault.filter(
      (job, index) => index === 0 || this.#recovered(onDefault[index - 1] as Job, job.time),
    );
    return {
      onDefault,
      elsewhere: [...lanes.values()].map((hits) => hits[0] as Job),
      comesAndGoes: spells.length >= INTERMITTENT_SPELLS,
      passedOnRetry: jobs.some((job) => this.#passOnSameCode(job)),
    };
  }

  #passOnSameCode(job: Job): Job | undefined {
    return this.#history.onSameCode(job).findLast((other) => other.status === 'passed');
  }

  #runOnBase(job: Job): Job | undefined {
    const runs = job.base ? this.#history.onCommit(job.base) : [];
    return runs.findLast((run) => run.status !== 'cancelled' && this.#history.isOnDefault(run) && sameJob(run, job));
  }

  /** Whether the job that failed has passed on its branch since, by `time`. */
  #recovered(failed: Job, time: number): boolean {
    const runs = this.#history.runsOf(failed, laneOf(failed));
    const ends = (run: Job): boolean => (run.status === 'passed' && sameJob(run, failed)) || run.time <= failed.time;
    return (latestUntil(runs, time, ends)?.time ?? 0) > failed.time;
  }

  /** A job of the default branch that shows the symptom, and can't owe it to this job's change. */
  #witnessOnDefault(job: Job, { onDefault, comesAndGoes }: Trail): Job | undefined {
    const onBase = job.base ? onDefault.find((other) => sameCommit(other.commit, job.base)) : undefined;
    if (onBase) return onBase;
    // The base is exactly the code without the change. What other commits show is beside the point.
    if (this.#runOnBase(job) && !comesAndGoes) return undefined;
    // A later failure on the default branch proves nothing: the change may have been merged by then.
    const earlier = latestUntil(onDefault, job.time - 1, (other) => !sameCommit(other.commit, job.commit));
    if (!earlier || !this.#recovered(earlier, job.time)) return earlier;
    const later = onDefault[countUntil(onDefault, job.time - 1)];
    return comesAndGoes && later && later.time - earlier.time < SAME_SPELL_MS ? earlier : undefined;
  }

  /** The run just before the change, if it passed and nothing else accounts for the symptom. */
  #passWithoutChange(job: Job, { onDefault, elsewhere, comesAndGoes, passedOnRetry }: Trail): Job | undefined {
    if (comesAndGoes || passedOnRetry) return undefined;
    const isOnDefault = this.#history.isOnDefault(job);
    const others = elsewhere.filter((other) => laneOf(other) !== laneOf(job));
    const reachedDefault = onDefault[countUntil(onDefault, job.time)]?.time ?? Number.POSITIVE_INFINITY;
    const nearby = others.filter(
      (other) =>
        Math.abs(other.time - job.time) < SAME_SPELL_MS && other.time < (isOnDefault ? job.time : reachedDefault),
    );
    // On the default branch, one branch that failed first is the one that was merged.
    if (nearby.length > (isOnDefault ? 1 : 0)) return undefined;
    if (!isOnDefault && latestUntil(onDefault, job.time, (other) => job.time - other.time < SAME_SPELL_MS))
      return undefined;
    const withoutChange = (run: Job): boolean =>
      run !== job && sameJob(run, job) && !sameCommit(run.commit, job.commit);
    const ownStart = elsewhere.find((other) => laneOf(other) === laneOf(job))?.time ?? job.time;
    const before =
      this.#runOnBase(job) ??
      latestUntil(this.#history.runsOf(job, this.#history.defaultBranch ?? ''), job.time, withoutChange) ??
      latestUntil(this.#history.runsOf(job, laneOf(job)), ownStart - 1, withoutChange);
    return before?.status === 'passed' ? before : undefined;
  }
}
