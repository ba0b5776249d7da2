import { type Baseline, PassingLines } from '../logs/baseline.ts';
import { Condenser } from '../logs/condense.ts';
import { excerpt } from '../logs/excerpt.ts';
import { type Line, withoutTag } from '../logs/line.ts';
import { failingSpans } from '../logs/structure/failing-steps.ts';
import { extractSymptoms } from '../logs/symptoms/extract.ts';
import { makeSymptom, type Symptom } from '../logs/symptoms/symptom.ts';
import type { ClickHouse } from '../store/clickhouse/engine.ts';
import { factsOf } from '../store/clickhouse/jobs.ts';
import { failedTestsOf, scanLines } from '../store/clickhouse/lines.ts';
import { type Job, keyOf, type LogState } from '../store/job.ts';
import type { KnockOn } from '../store/postgres/verdicts.ts';
import { type Episode, isEpisode, symptomOfEpisode } from './events/episode.ts';
import { groupBy, type History } from './history.ts';
import { knockOnOf } from './knock-on.ts';
import { inLightOfOutage, outageOf } from './outage.ts';

/** Passing runs that make a job's baseline. */
const BASELINE_JOBS = 3;
/** How much of its log a job shows in place of a cause. */
const LAST_WORDS_CHARS = 500;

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

/** Fetches the output of some failed jobs, and returns the function that examines it. The caller can fetch more meanwhile. */
export async function fetchForExamining(
  clickhouse: ClickHouse,
  jobs: Job[],
  historyOf: (job: Job) => History,
): Promise<() => Examined[]> {
  const logs = new Map(jobs.map((job) => [job, new Condenser()]));
  const passing = new Map(
    jobs.flatMap((job) => baselineJobs(job, historyOf(job))).map((job) => [job, new PassingLines()]),
  );
  await scanLines(clickhouse, [...logs.keys(), ...passing.keys()], (job) => {
    const [log, passed] = [logs.get(job), passing.get(job)];
    return log ? (line) => log.add(line) : (line) => passed?.add(line.text);
  });
  const tests = groupBy(await failedTestsOf(clickhouse, jobs), keyOf);
  const episodes = await factsOf(clickhouse, jobs.filter(isEpisode));
  return () =>
    jobs.map((job) => {
      const episode = episodes.get(keyOf(job)) as Episode | undefined;
      if (episode) return { job, symptoms: [symptomOfEpisode(episode)], outage: undefined, note: undefined };
      const lines = logs.get(job)?.lines() ?? [];
      const baseline = baselineJobs(job, historyOf(job)).flatMap((passed) => passing.get(passed) ?? []);
      const symptoms = extractSymptoms({ lines, tests: tests.get(keyOf(job)) ?? [], baseline });
      const knockOn = knockOnOf(job, lines, symptoms, historyOf(job));
      if (knockOn) return { job, knockOn };
      if (symptoms.length === 0)
        return {
          job,
          symptoms: [noCause(job, lines, baseline)],
          outage: undefined,
          note: NO_CAUSE[job.log],
        };
      const outage = outageOf(symptoms);
      return {
        job,
        symptoms: inLightOfOutage(symptoms, outage),
        outage,
        note: job.log === 'cut-short' ? 'The log is cut short' : undefined,
      };
    });
}
