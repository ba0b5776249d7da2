import type { Line } from '../logs/line.ts';
import { anyOf } from '../logs/patterns.ts';
import { failingSpans } from '../logs/structure/failing-steps.ts';
import type { Symptom } from '../logs/symptoms/symptom.ts';
import type { Job } from '../store/job.ts';
import type { KnockOn } from '../store/postgres/verdicts.ts';
import type { History } from './history.ts';

const CANCELLED = /The (?:operation|run|job) was cancell?ed|strategy configuration was cancell?ed/;
const TIMED_OUT =
  /exceeded the maximum execution time|has timed out after|execution took longer|Timeout has been exceeded/;

/** Only a job that checks on others says this. */
const GATE_WORDS = anyOf(
  [
    /\bneeds\.[\w*-]+\.result|\balls-green\b/,
    /\b(?:one or more|some(?: of the)?|at least one|required|dependent|upstream|previous|not all) (?:[\w-]+ ){0,4}(?:jobs?|check runs?) .{0,40}(?:fail|did not|cancel|succe)/,
    /\brequired (?:status )?checks? .{0,30}(?:fail|did not)/,
  ],
  'i',
);
const GATE_NAME =
  /^\W*(?:all[\W_].*(?:pass|green|ok|good|succe|done|complete|checks|jobs)|(?:.*[\W_])?(?:gate|conclusion|required(?:[\W_]checks?)?|(?:ci|checks?|tests?|build|pr|merge|final)[\W_](?:success|passed|ok|green|status|results?|done|complete))\W*$)/i;
/** A gate's own error, in whatever words, is about jobs and their results. */
const ABOUT_JOBS =
  /\b(?:jobs?|checks?|needs|results?|conclusion|status|workflow|did not succeed)\b|: ?"?(?:failure|cancelled)\b/i;

const SIBLING_WINDOW_MS = 12 * 3_600_000;
/** A matrix starts over some minutes, so the entry that failed may have started after one that it stopped. */
const START_SPREAD_MS = 10 * 60_000;

/** Failed jobs beside this one that could have made it fail, leaving out those that a retry had put right by then. */
export function possibleCauses(job: Job, history: History): Job[] {
  const until = job.time + job.seconds * 1000 + (job.status === 'cancelled' ? START_SPREAD_MS : 0);
  const siblings = history
    .siblings(job)
    .filter((other) => other.time <= until && other.time > job.time - SIBLING_WINDOW_MS);
  const wasPutRight = (failed: Job): boolean =>
    siblings.some(
      (other) =>
        other.name === failed.name && other.status === 'passed' && other.time > failed.time && other.time < job.time,
    );
  return siblings.filter((other) => other.status === 'failed' && !wasPutRight(other));
}

/** Whether a job failed with no fault of its own: it was stopped, or it only reports on other jobs. */
export function knockOnOf(
  job: Job,
  lines: readonly Line[],
  symptoms: Symptom[],
  history: History,
): KnockOn | undefined {
  const failing = failingSpans(lines).flatMap(({ first, last }) => lines.slice(first, last + 1));
  const says = (pattern: RegExp): boolean => failing.some((line) => pattern.test(line.text));
  if (job.status === 'cancelled') return says(TIMED_OUT) ? undefined : 'cancelled';
  const faults = symptoms.filter((symptom) => symptom.kind !== 'hint');
  if (faults.length === 0 && says(CANCELLED)) return 'cancelled';
  if (faults.some((symptom) => symptom.kind === 'test' || !ABOUT_JOBS.test(symptom.text))) return undefined;
  if (says(GATE_WORDS)) return 'gate';
  const onlyExits = symptoms.length === 0 && failing[0]?.step === 'Run exit 1';
  const hasCause = possibleCauses(job, history).some((other) => other.time <= job.time);
  return (GATE_NAME.test(job.name) || onlyExits) && hasCause ? 'gate' : undefined;
}
