import type { Job } from '../store/job.ts';
import { sameCommit } from '../triage/history.ts';

/** The odds, at most, that a steady failure rate would look as much like a step as the data does. */
const BY_CHANCE = 0.005;
/** A run of passes and then nothing but failures convinces on less. */
const BY_CHANCE_IF_UNBROKEN = 0.05;
/** A rise in an old issue's rate is the best of many candidate times, so it needs a log-likelihood gain this large. */
const RISE_GAIN = 8;
const ONE_PUSH_MS = 3_600_000;

/** The jobs of one push fail together, so they count as one trial. */
interface Trial {
  hit: Job | undefined;
}

function trialsOf(runs: readonly Job[], hits: Set<Job>): Trial[] {
  const trials: Trial[] = [];
  const open = new Map<string, { trial: Trial; first: Job; names: Set<string> }>();
  for (const job of runs) {
    let push = open.get(job.commit);
    if (
      !push ||
      !sameCommit(push.first.commit, job.commit) ||
      push.names.has(job.name) ||
      job.time - push.first.time > ONE_PUSH_MS
    ) {
      push = { trial: { hit: undefined }, first: job, names: new Set() };
      open.set(job.commit, push);
      trials.push(push.trial);
    }
    push.names.add(job.name);
    if (hits.has(job)) push.trial.hit ??= job;
  }
  return trials;
}

/** The chance that `hits` failures, scattered at random over `total` trials, all land in the last `window`. */
function chanceOfCrowding(hits: number, window: number, total: number): number {
  let chance = 1;
  for (let i = 0; i < hits; i++) chance *= (window - i) / (total - i);
  return chance;
}

function logLikelihood(hits: number, trials: number): number {
  const term = (count: number): number => (count > 0 ? count * Math.log(count / trials) : 0);
  return term(hits) + term(trials - hits);
}

/** Of the failures at `positions`, the one from which on a higher rate explains the data best, if any clearly does. */
function steepestRise(positions: number[], total: number, start: number): number | undefined {
  let best: { position: number; gain: number } | undefined;
  for (const [before, position] of positions.entries()) {
    const [after, early, late] = [positions.length - before, position - start, total - position];
    if (before === 0 || after / late <= before / early) continue;
    const gain =
      logLikelihood(before, early) + logLikelihood(after, late) - logLikelihood(positions.length, total - start);
    if (gain > (best?.gain ?? RISE_GAIN)) best = { position, gain };
  }
  return best?.position;
}

/** The first failure after a change point in the rate of `hits` among `runs`. Nothing, if the rate may well be steady. */
export function findOnset(runs: readonly Job[], hits: Set<Job>): Job | undefined {
  const trials = trialsOf(runs, hits);
  const positions = trials.flatMap((trial, position) => (trial.hit ? [position] : []));
  const [first, last] = [positions[0], positions.at(-1)];
  if (first === undefined || last === undefined || positions.length < 2) return undefined;
  // What came after the last failure is left out, as the issue may have been fixed.
  const rise = steepestRise(positions, last + 1, 0);
  const chance = Math.min(
    chanceOfCrowding(positions.length, trials.length - first, trials.length),
    chanceOfCrowding(positions.length - 1, last - first, last) * 2,
  );
  const isUnbroken = last - first + 1 === positions.length;
  const beginsAtFirst = chance <= (isUnbroken ? BY_CHANCE_IF_UNBROKEN : BY_CHANCE);
  // After a clear beginning, a later rise is the onset only if the failures before it are a few strays.
  const onset = beginsAtFirst && !(rise && steepestRise(positions, last + 1, first)) ? first : rise;
  return onset === undefined ? undefined : trials[onset]?.hit;
}

/** The share of runs that `counts` before `onset`, and from it until the issue was last seen or the data ends. */
export function ratesAround(
  runs: readonly Job[],
  onset: Job,
  until: number,
  counts: (job: Job) => boolean,
): { rateBefore: number; rateAfter: number } {
  const rate = (jobs: Job[]): number =>
    jobs.length > 0 ? Number((jobs.filter(counts).length / jobs.length).toFixed(4)) : 0;
  return {
    rateBefore: rate(runs.filter((job) => job.time < onset.time)),
    rateAfter: rate(runs.filter((job) => job.time >= onset.time && job.time <= until)),
  };
}

/** When the issue stopped, if more passes have followed its last failure than its rate would allow. */
export function endOf(runs: readonly Job[], hits: Set<Job>, onset: Job): number {
  const since = runs.filter((job) => job.time >= onset.time);
  const last = since.findLastIndex((job) => hits.has(job));
  const rate = since.filter((job) => hits.has(job)).length / (last + 1);
  const hasStopped = (1 - rate) ** (since.length - last - 1) < BY_CHANCE;
  return hasStopped ? (since[last] as Job).time : Number.POSITIVE_INFINITY;
}
