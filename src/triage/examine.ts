import { type Baseline, PassingLines } from '../logs/baseline.ts';
import { Condenser } from '../logs/condense.ts';
import { excerpt } from '../logs/excerpt.ts';
import { type Line, withoutTag } from '../logs/line.ts';
import { failingSpans } from '../logs/structure/failing-steps.ts';
import { extractSymptoms } from '../logs/symptoms/extract.ts';
import type { FailedTest } from '../logs/symptoms/from-test.ts';
import { makeSymptom, type Symptom } from '../logs/symptoms/symptom.ts';
import type { ClickHouse } from '../store/clickhouse/engine.ts';
import { factsOf } from '../store/clickhouse/jobs.ts';
import { feedLines, type LinePage } from '../store/clickhouse/line-pages.ts';
import { failedTestsOf, linePages, linesIn, PAGE_LINES } from '../store/clickhouse/lines.ts';
import { type Job, keyOf, type LogState } from '../store/job.ts';
import type { KnockOn } from '../store/postgres/verdicts.ts';
import { onThread } from '../threads.ts';
import { type Episode, isEpisode, symptomOfEpisode } from './events/episode.ts';
import { groupBy, type History } from './history.ts';
import { failedBefore, knockOnOf } from './knock-on.ts';
import { inLightOfOutage, outageOf } from './outage.ts';

/** Passing runs that make a job's baseline. */
const BASELINE_JOBS = 3;
/** How much of its log a job shows in place of a cause. */
const LAST_WORDS_CHARS = 500;
const THREAD_LINES = 3 * PAGE_LINES;

const NO_CAUSE: Record<LogState, string> = {
  whole: 'No cause found',
  'cut-short': 'No cause found, and the log is cut short',
  unreadable: 'No cause found, as the log is missing or unreadable',
  expired: 'No cause found, as the log has expired',
  none: 'No cause found, as the log is missing',
};

/** What a failed job's own output shows, before it is compared with any other failure. */
export type Examined = { job: Job } & (
  | { knockOn: KnockOn }
  | { symptoms: Symptom[]; outage: string | undefined; note: string | undefined }
);

export const baselineJobs = (job: Job, history: History): Job[] => history.passingLogs(job, BASELINE_JOBS);

/** Holds the job's id, so that no other job can ever match it. */
function noCause(job: Job, lines: readonly Line[], baseline: Baseline): Symptom {
  const { first = 0, last = -1 } = failingSpans(lines).at(-1) ?? {};
  const ending = lines
    .slice(first, last + 1)
    .findLast(({ kind, text }) => (kind === 'output' || kind === 'command') && /^\w/.test(withoutTag(text)));
  return makeSymptom({
    kind: 'none',
    title: `${job.name}: ${NO_CAUSE[job.log]}${ending ? `. It ended: ${withoutTag(ending.text)}` : ''}`,
    text: `job ${job.id}`,
    step: '',
    lines: excerpt(lines, LAST_WORDS_CHARS, baseline),
  });
}

/** A failed job, with all but the lines that examining it needs. */
interface Patient {
  job: Job;
  passing: Job[];
  causes: Job[];
  tests: FailedTest[];
  episode: Episode | undefined;
}

function findingsOf({ job, causes, tests, episode }: Patient, lines: Line[], baseline: Baseline): Examined {
  if (episode) return { job, symptoms: [symptomOfEpisode(episode)], outage: undefined, note: undefined };
  const symptoms = extractSymptoms({ lines, tests, baseline });
  const knockOn = knockOnOf(job, lines, symptoms, causes);
  if (knockOn) return { job, knockOn };
  if (symptoms.length === 0)
    return { job, symptoms: [noCause(job, lines, baseline)], outage: undefined, note: NO_CAUSE[job.log] };
  const outage = outageOf(symptoms);
  const note = job.log === 'cut-short' ? 'The log is cut short' : undefined;
  return { job, symptoms: inLightOfOutage(symptoms, outage), outage, note };
}

/** It needs no store, so it can run on a thread. */
export async function examinePages(task: {
  patients: Patient[];
  pages: Iterable<LinePage> | AsyncIterable<LinePage>;
}): Promise<Examined[]> {
  const { patients, pages } = task;
  const logs = new Map(patients.map(({ job }) => [job, new Condenser()]));
  const passes = new Map(patients.flatMap(({ passing }) => passing).map((job) => [job, new PassingLines()]));
  for await (const page of pages) {
    feedLines(page, (job) => {
      const [log, passed] = [logs.get(job), passes.get(job)];
      return log ? (line) => log.add(line) : (line) => passed?.add(line.text);
    });
  }
  return patients.map((patient) =>
    findingsOf(
      patient,
      logs.get(patient.job)?.lines() ?? [],
      patient.passing.flatMap((job) => passes.get(job) ?? []),
    ),
  );
}

/** What each of these failed jobs shows. Logs too long to be handed over at once are never examined `onThreads`. */
export async function examine(
  clickhouse: ClickHouse,
  jobs: Job[],
  historyOf: (job: Job) => History,
  { onThreads }: { onThreads: boolean },
): Promise<Examined[]> {
  const tests = groupBy(await failedTestsOf(clickhouse, jobs), keyOf);
  const episodes = await factsOf(clickhouse, jobs.filter(isEpisode));
  const patients = jobs.map((job) => ({
    job,
    passing: baselineJobs(job, historyOf(job)),
    causes: failedBefore(job, historyOf(job)),
    tests: tests.get(keyOf(job)) ?? [],
    episode: episodes.get(keyOf(job)) as Episode | undefined,
  }));
  const read = [...new Set([...jobs, ...patients.flatMap(({ passing }) => passing)])];
  const stream = linePages(clickhouse, read);
  if (!onThreads || linesIn(read) > THREAD_LINES) return examinePages({ patients, pages: stream });
  const pages: LinePage[] = [];
  for await (const page of stream) pages.push(page);
  const examined = await onThread<typeof examinePages>('examinePages', { patients, pages });
  // Jobs are told apart by identity, which a copy lacks.
  return examined.map((entry, at) => ({ ...entry, job: jobs[at] as Job }));
}
