import type { Job } from '../store/job.ts';
import { groupBy, type History, laneOf, sameCommit, seriesOf } from '../triage/history.ts';

/** A job that fails at least this often once it has begun is taken to fail every time. */
const STEADY_RATE = 0.9;
/** Passes are trusted once the odds that all of them were luck are below this. */
const ALL_LUCK = 0.01;
/** Fewer failures give no rate to go by. */
const ENOUGH_FAILURES = 3;

/** The runs between which the cause came in. */
export interface Bracket {
  firstBad: Job;
  lastGood: Job | undefined;
  /** Whether the jobs fail every time. If not, a pass proves little, and `lastGood` lies many passes back. */
  steady: boolean;
  /** Whether too many passes came before the first failure to be luck, at the rate at which it has failed since. */
  quietBefore?: boolean;
}

const hitRate = (runs: Job[], hits: Set<Job>): number =>
  runs.filter((job) => hits.has(job)).length / runs.filter((job) => hits.has(job) || job.status === 'passed').length;

/**
 * Brackets the cause on the default branch, or else on the branch that failed first.
 * `runs` are all runs of the jobs that the issue hits, and `start` is the failure with which it began.
 */
export function bracketOf(runs: readonly Job[], hits: Set<Job>, start: Job, history: History): Bracket {
  const later = [...hits].filter((job) => job.time >= start.time);
  const firstBad = later.find((job) => history.isOnDefault(job)) ?? start;
  const lane = runs.filter((job) => laneOf(job) === laneOf(firstBad));
  const lastBad = lane.findLast((job) => hits.has(job)) ?? firstBad;
  const spell = lane.filter((job) => job.time >= firstBad.time && job.time <= lastBad.time);
  const steadySeries = [...groupBy(spell, seriesOf)]
    .filter(([, jobs]) => hitRate(jobs, hits) >= STEADY_RATE)
    .map(([series]) => series);
  const passesOnRetry = history.onSameCode(firstBad).some((job) => job.status === 'passed' && job.time > firstBad.time);
  const steady = steadySeries.length > 0 && !passesOnRetry;
  const isPass = (job: Job): boolean =>
    job.status === 'passed' && job.commit !== '' && (!steady || steadySeries.includes(seriesOf(job)));
  const until = steady ? firstBad.time : start.time;
  const passesOn = (jobs: readonly Job[]): Job[] => jobs.filter((job) => job.time < until && isPass(job));
  const own = passesOn(lane);
  // A branch that has never passed is compared with the default branch, from which it was cut.
  const passes = own.length > 0 ? own : passesOn(runs.filter((job) => history.isOnDefault(job)));
  if (steady) return { firstBad, lastGood: passes.at(-1), steady };
  const rate = Math.min(
    0.5,
    hitRate(
      runs.filter((job) => job.time >= start.time && job.time <= (later.at(-1) ?? start).time),
      hits,
    ),
  );
  const needed = Math.ceil(Math.log(ALL_LUCK) / Math.log(1 - rate));
  const older = passes.filter((job) => !sameCommit(job.commit, firstBad.commit));
  const quietBefore = later.length >= ENOUGH_FAILURES && older.length >= needed;
  return { firstBad, lastGood: older.at(-needed) ?? older[0], steady, quietBefore };
}
