import { type Facts, type Job, keyOf } from '../store/job.ts';
import { groupBy, laneOf } from '../triage/history.ts';
import type { Difference } from './finding.ts';

const SAMPLE = 200;
const SAMPLE_BEFORE = 10;
const MOST_FAILING = 0.8;
const CLEAR_GAP = 0.5;
/** With fewer failures, a shared runner or branch is as likely to be chance. */
const ENOUGH_FAILURES = 3;
const VARIES_FREELY = new Set(['runner', 'branch', 'cache']);
const MAX_DIFFERENCES = 6;

/** The jobs to compare. */
export interface Comparison {
  failing: Job[];
  alongside: Job[];
  before: Job[];
}

export function comparisonOf(runs: readonly Job[], hits: Set<Job>, start: Job): Comparison {
  const failing = [...hits].filter((job) => job.time >= start.time);
  const end = failing.at(-1)?.time ?? start.time;
  const passes = runs.filter((job) => job.status === 'passed');
  return {
    failing: failing.slice(0, SAMPLE),
    alongside: passes.filter((job) => job.time >= start.time && job.time <= end).slice(0, SAMPLE),
    before: passes.filter((job) => job.time < start.time).slice(-SAMPLE_BEFORE),
  };
}

function commonest(values: string[]): { value: string; count: number } {
  const groups = [...groupBy(values, (value) => value)].map(([value, same]) => ({ value, count: same.length }));
  return groups.reduce((best, group) => (group.count > best.count ? group : best), { value: '', count: 0 });
}

function compare(
  fact: string,
  failing: string[],
  passing: string[],
  against: Difference['against'],
): Difference | undefined {
  const { value, count } = commonest(failing);
  const shared = passing.filter((other) => other === value).length;
  if (passing.length === 0 || count / failing.length < MOST_FAILING) return undefined;
  if (count / failing.length - shared / passing.length < CLEAR_GAP) return undefined;
  if (count < ENOUGH_FAILURES && (VARIES_FREELY.has(fact) || new Set(passing).size > 1)) return undefined;
  const usual = commonest(passing.filter((other) => other !== value)).value;
  const others = against === 'before' ? 'earlier passing ones' : 'passing ones';
  const text = `${fact} is ${value} in ${count} of ${failing.length} failing jobs, and in ${shared} of ${passing.length} ${others} (mostly ${usual})`;
  return { fact, failing: value, passing: usual, against, text };
}

/** What sets failing jobs apart. A fact counts only where both sides print it, since a failing job stops early. */
export function findDifferences({ failing, alongside, before }: Comparison, facts: Map<string, Facts>): Difference[] {
  const valuesOf = (jobs: Job[]): Map<string, string[]> => {
    const entries = jobs.flatMap((job) =>
      Object.entries({ ...facts.get(keyOf(job)), branch: laneOf(job) }).filter(([, value]) => value),
    );
    return new Map(
      [...groupBy(entries, ([fact]) => fact)].map(([fact, pairs]) => [fact, pairs.map(([, value]) => value)]),
    );
  };
  const [now, earlier] = [valuesOf(alongside), valuesOf(before)];
  const differences = [...valuesOf(failing)].flatMap(([fact, values]) => {
    const meanwhile = compare(fact, values, now.get(fact) ?? [], 'alongside');
    const isSharedMeanwhile = fact === 'branch' && now.has(fact);
    return (
      meanwhile ?? (isSharedMeanwhile ? undefined : compare(fact, values, earlier.get(fact) ?? [], 'before')) ?? []
    );
  });
  return differences.slice(0, MAX_DIFFERENCES);
}
