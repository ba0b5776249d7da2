import { findJobs } from '../store/clickhouse/jobs.ts';
import { readLog, type StoredLine } from '../store/clickhouse/lines.ts';
import type { Store } from '../store/store.ts';
import { Refusal } from './errors.ts';

const LISTED = 5;

export interface LogRequest {
  id: string;
  repo?: string | undefined;
  from?: number | undefined;
  to?: number | undefined;
}

/** A job's stored lines, a page at a time. */
export async function* storedLog(
  { clickhouse }: Store,
  { id, repo, from = 1, to = Infinity }: LogRequest,
): AsyncGenerator<StoredLine[]> {
  if (from > to) throw new Refusal(`Line ${from} comes after line ${to}.`);
  const jobs = (await findJobs(clickhouse, id)).filter((job) => !repo || job.repo === repo);
  const [job] = jobs;
  if (!job) throw new Refusal(`There is no job "${id}"${repo ? ` in ${repo}` : ''}.`);
  if (jobs.length > 1) {
    const choices = jobs.slice(0, LISTED).map((other) => `${other.id} --repo ${other.repo}`);
    throw new Refusal(`${jobs.length} jobs match "${id}". Name one: ${choices.join(', ')}`);
  }
  if (job.log === 'none' || job.log === 'unreadable') throw new Refusal(`Job "${id}" has no stored log.`);
  yield* readLog(clickhouse, job, from, to);
}
