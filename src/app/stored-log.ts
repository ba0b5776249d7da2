import { findJobs } from '../store/clickhouse/jobs.ts';
import { readLog, type StoredLine } from '../store/clickhouse/lines.ts';
import type { Job } from '../store/job.ts';
import { type VerdictReport, verdictsOf } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { isEpisode } from '../triage/events/episode.ts';
import { Missing, Refusal } from './errors.ts';

const LISTED = 5;

export interface JobRequest {
  id: string;
  repo?: string | undefined;
}

export interface LogRequest extends JobRequest {
  from?: number | undefined;
  to?: number | undefined;
  maxLines?: number;
}

async function findJob({ clickhouse }: Store, { id, repo }: JobRequest): Promise<Job> {
  const jobs = (await findJobs(clickhouse, id)).filter((job) => !repo || job.repo === repo);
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

/** A job's stored lines, a page at a time. */
export async function* storedLog(store: Store, request: LogRequest): AsyncGenerator<StoredLine[]> {
  const { id, from = 1, to = Infinity, maxLines = Infinity } = request;
  if (from > to) throw new Refusal(`Line ${from} comes after line ${to}.`);
  const job = await findJob(store, request);
  if (isEpisode(job))
    return yield await (await import('./events/log.ts')).logOfEpisode(
      store,
      job,
      from,
      Math.min(to, from + maxLines - 1),
    );
  if (job.log === 'expired') throw new Missing(`The log of job "${id}" has expired.`);
  if (job.log === 'none' || job.log === 'unreadable') throw new Missing(`Job "${id}" has no stored log.`);
  yield* readLog(store.clickhouse, job, from, Math.min(to, Math.max(from, job.firstLine) + maxLines - 1));
}
