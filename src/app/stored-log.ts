import { findJobs } from '../store/clickhouse/jobs.ts';
import { readLog, type Section, type StoredLine, searchLog, sectionsOf } from '../store/clickhouse/lines.ts';
import type { Job } from '../store/job.ts';
import { type JobSymptom, symptomsOfJob, type VerdictReport, verdictsOf } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { EVENTS, isEpisode } from '../triage/events/episode.ts';
import { Missing, Refusal } from './errors.ts';
import { literalPattern } from './literal-pattern.ts';

const LISTED = 5;
/** Where steps take turns line by line, the rest of the log is one section. */
const MAX_SECTIONS = 1000;
const MAX_MATCHES = 1000;

export interface JobRequest {
  id: string;
  repo?: string | undefined;
}

export interface LogRequest extends JobRequest {
  from?: number | undefined;
  to?: number | undefined;
  maxLines?: number;
  /** No more of a line than this is needed. */
  chars?: number | undefined;
}

async function findJob({ clickhouse }: Store, { id, repo }: JobRequest): Promise<Job> {
  const jobs = await findJobs(clickhouse, id, repo);
  const [job] = jobs;
  if (!job) throw new Missing(`There is no job "${id}"${repo ? ` in ${repo}` : ''}.`);
  if (jobs.length === 1) return job;
  const choices = jobs.slice(0, LISTED).map((other) => `${other.id} --repo ${other.repo}`);
  throw new Refusal(`${jobs.length} jobs match "${id}". Name one: ${choices.join(', ')}`);
}

export async function showJob(store: Store, request: JobRequest): Promise<{ job: Job; verdict?: VerdictReport }> {
  const job = await findJob(store, request);
  return { job, verdict: (await verdictsOf(await store.postgres(), [job]))[0] };
}

async function eventsOfEpisode(store: Store, job: Job, from = 1, to = Infinity): Promise<StoredLine[]> {
  return (await import('./events/log.ts')).logOfEpisode(store, job, from, to);
}

/** A job's stored lines, a page at a time. */
export async function* storedLog(store: Store, request: LogRequest): AsyncGenerator<StoredLine[]> {
  const { id, from = 1, to = Infinity, maxLines = Infinity, chars } = request;
  if (from > to) throw new Refusal(`Line ${from} comes after line ${to}.`);
  const job = await findJob(store, request);
  if (isEpisode(job)) return yield await eventsOfEpisode(store, job, from, Math.min(to, from + maxLines - 1));
  if (job.log === 'expired') throw new Missing(`The log of job "${id}" has expired.`);
  if (job.log === 'none' || job.log === 'unreadable') throw new Missing(`Job "${id}" has no stored log.`);
  yield* readLog(store.clickhouse, job, from, Math.min(to, Math.max(from, job.firstLine) + maxLines - 1), chars);
}

export interface LogOutline {
  job: Job;
  verdict?: VerdictReport | undefined;
  /** It holds a stream's events, or is an hour in which an issue of one showed. */
  inStream: boolean;
  symptoms: JobSymptom[];
  sections: (Pick<Section, 'step' | 'from' | 'seconds'> & { to: number; hasFailure: boolean })[];
  /** The line that best shows why it failed. */
  failureLine: number | null;
}

/** A stream's sources take turns line by line, so its events are one section. */
async function layOutEvents(store: Store, stored: Job): Promise<Pick<LogOutline, 'job' | 'sections'>> {
  const job = isEpisode(stored)
    ? { ...stored, firstLine: 1, lastLine: (await eventsOfEpisode(store, stored)).length }
    : stored;
  const section = { step: 'Events', from: job.firstLine, to: job.lastLine, seconds: null, hasFailure: false };
  return { job, sections: job.lastLine > 0 && job.log !== 'expired' ? [section] : [] };
}

/** All that a viewer needs to lay a log out, without its text. */
export async function outlineLog(store: Store, request: JobRequest): Promise<LogOutline> {
  const { job, verdict } = await showJob(store, request);
  const symptoms = await symptomsOfJob(await store.postgres(), job);
  if (job.workflow === EVENTS && job.run === EVENTS)
    return { ...(await layOutEvents(store, job)), verdict, inStream: true, symptoms, failureLine: null };
  const starts = await sectionsOf(store.clickhouse, job, MAX_SECTIONS + 1);
  const shown = symptoms.flatMap(({ lines }) => lines.find(({ n }) => n > 0)?.n ?? []);
  const flagged = job.status === 'passed' ? [] : starts.flatMap(({ errorLine }) => errorLine ?? []);
  const failures = [...shown, ...flagged];
  const sections = starts.map(({ step, from, seconds }, at) => {
    const to = (starts[at + 1]?.from ?? job.lastLine + 1) - 1;
    const hasFailure = failures.some((n) => n >= from && n <= to);
    return { from, to, hasFailure, ...(at < MAX_SECTIONS ? { step, seconds } : { step: '', seconds: null }) };
  });
  const lastResort = job.status === 'failed' && starts.length > 0 ? job.lastLine : null;
  return { job, verdict, inStream: false, symptoms, sections, failureLine: failures[0] ?? lastResort };
}

/** The first lines that hold this text, in any letter case. */
export async function findInLog(
  store: Store,
  request: JobRequest & { q: string },
): Promise<{ lines: number[]; hasMore: boolean }> {
  const job = await findJob(store, request);
  const literal = literalPattern(request.q.toWellFormed());
  const pattern = new RegExp(literal, 'iu');
  const found = isEpisode(job)
    ? (await eventsOfEpisode(store, job)).filter(({ text }) => pattern.test(text))
    : await searchLog(store.clickhouse, job, literal, MAX_MATCHES + 1);
  return { lines: found.slice(0, MAX_MATCHES).map(({ n }) => n), hasMore: found.length > MAX_MATCHES };
}
