import { type Line, withoutTag } from '../logs/line.ts';
import { anyOf } from '../logs/patterns.ts';
import { failingSpans } from '../logs/structure/failing-steps.ts';
import type { Symptom } from '../logs/symptoms/symptom.ts';
import type { Job } from '../store/job.ts';
import type { KnockOn } from '../store/postgres/verdicts.ts';
import type { History } from './history.ts';

const CANCELLED = /The (?:operation|run|job) was cancell?ed|strategy configuration was cancell?ed/;
const TIMED_OUT =
  /exceeded the maximum execution time|has timed out after|execution took longer|Timeout has been exceeded/;

/** Only a job that checks on others runs this. */
const GATE_SCRIPT = /\bneeds\.[\w*-]+\.result|\balls-green\b/;
const GATE_WORDS = anyOf(
  [
    /\b(?:one or more|some(?: of the)?|at least one|required|dependent|upstream|previous|not all) (?:[\w-]+ ){0,4}(?:jobs?|check runs?) .{0,40}(?:fail|did not|cancel|succe)/,
    /\brequired (?:status )?checks? .{0,30}(?:fail|did not)/,
  ],
  'i',
);
const GATE_NAME =
  /^\W{0,20}(?:all[\W_].*(?:pass|green|ok|good|succe|done|complete|checks|jobs)|(?:.*[\W_])?(?:gate|conclusion|required(?:[\W_]checks?)?|(?:ci|checks?|tests?|build|pr|merge|final)[\W_](?:success|passed|ok|green|status|results?|done|complete))\W{0,20}$)/i;
/** The results that GitHub gives for the jobs that a gate waits on. */
const JOB_RESULT = /(?:[:=→>] ?|\b(?:result|status|is|was) )["']?(?:success|failure|cancelled|skipped)\b["',.]?$/;
const GATE_VOCABULARY = new Set(
  `a all an and are at been build by cancelled canceled check checks ci complete conclusion dependencies dependency did
  error fail failed failing failure following for found has have is job jobs least more needed needs not of one or pass
  passed pipeline previous required result results some status succeed succeeded success successful successfully test
  tests the there upstream was were with workflow`.split(/\s+/),
);

const SIBLING_WINDOW_MS = 12 * 3_600_000;
/** A matrix starts over some minutes, so the entry that failed may have started after one that it stopped. */
const START_SPREAD_MS = 10 * 60_000;
const QUEUE_MS = 3_600_000;

/** Failed jobs beside this one that could have made it fail, leaving out those that a retry had put right by then. */
export function possibleCauses(job: Job, history: History, stopped: boolean): Job[] {
  const until = job.time + job.seconds * 1000 + (stopped ? START_SPREAD_MS : 0);
  const siblings = history
    .siblings(job)
    .filter((other) => other.time <= until && other.time > job.time - SIBLING_WINDOW_MS);
  const wasPutRight = (failed: Job): boolean =>
    siblings.some(
      (other) =>
        other.name === failed.name && other.status === 'passed' && other.time > failed.time && other.time < job.time,
    );
  // Fail-fast stays within a workflow, and strikes as the other job ends.
  const couldStop = (other: Job): boolean =>
    job.run !== '' || (other.workflow === job.workflow && other.time + other.seconds * 1000 > job.time - QUEUE_MS);
  return siblings.filter((other) => other.status === 'failed' && !wasPutRight(other) && (!stopped || couldStop(other)));
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+/gu) ?? [];

/** A gate speaks of other jobs and their results. Any word beyond that may be a fault of the job's own. */
function isAboutJobs(text: string, causes: Job[]): boolean {
  if (JOB_RESULT.test(text) || (GATE_WORDS.test(text) && !/:./.test(text.replace(/^error: /i, '')))) return true;
  const names = new Set(causes.flatMap(({ name }) => wordsOf(name)));
  return wordsOf(text).every((word) => GATE_VOCABULARY.has(word) || names.has(word));
}

/** The failed jobs that a gate could be reporting on. */
export const failedBefore = (job: Job, history: History): Job[] =>
  possibleCauses(job, history, false).filter((other) => other.time <= job.time);

/** Whether a job failed with no fault of its own: it was stopped, or it only reports on other jobs. */
export function knockOnOf(job: Job, lines: readonly Line[], symptoms: Symptom[], causes: Job[]): KnockOn | undefined {
  const failing = failingSpans(lines).flatMap(({ first, last }) => lines.slice(first, last + 1));
  const says = (pattern: RegExp): boolean => failing.some((line) => pattern.test(line.text));
  if (job.status === 'cancelled') return says(TIMED_OUT) ? undefined : 'cancelled';
  const faults = symptoms.filter((symptom) => symptom.kind !== 'hint');
  if (faults.length === 0 && says(CANCELLED)) return 'cancelled';
  if (faults.some((symptom) => symptom.kind === 'test')) return undefined;
  if (says(GATE_SCRIPT)) return 'gate';

  const lastWords = failing.findLast(({ kind, text }) => (kind === 'output' || kind === 'error') && text)?.text ?? '';
  const told = [...symptoms.map(({ title }) => title), withoutTag(lastWords)];
  if (!told.every((text) => isAboutJobs(text, causes))) return undefined;
  if (says(GATE_WORDS)) return 'gate';
  const onlyExits = symptoms.length === 0 && failing[0]?.step === 'Run exit 1';
  return (GATE_NAME.test(job.name) || onlyExits) && causes.length > 0 ? 'gate' : undefined;
}
