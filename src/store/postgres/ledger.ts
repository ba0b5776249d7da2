import type { Job, JobKey } from '../job.ts';
import { iso, type Sql } from './sql.ts';

/** How a job was read, so that a second run can tell whether there is anything new to read. */
export interface Reading {
  /** Of each of its files, or -1 for one that isn't there. */
  sizes: number[];
  digest: string;
  /** How many of its files could not be read in full. */
  faults: number;
}

export type LedgerEntry = Pick<Job, 'repo' | 'id' | 'name' | 'status' | 'time' | 'branch' | 'run' | 'pullRequest'> &
  Reading;

export const GIVEN_KEYS = 'jsonb_to_recordset($1::jsonb) AS given(repo text, id text)';
export const keysParam = (jobs: readonly JobKey[]): string =>
  JSON.stringify(jobs.map(({ repo, id }) => ({ repo, id })));

export function storedEntries(sql: Sql, jobs: readonly JobKey[]): Promise<LedgerEntry[]> {
  return sql.query(
    `SELECT repo, id, name, status, time, branch, run, pull_request AS "pullRequest", to_jsonb(sizes) AS sizes, digest, faults
     FROM jobs JOIN ${GIVEN_KEYS} USING (repo, id) WHERE state <> 'storing'`,
    [keysParam(jobs)],
  );
}

/** Drops the verdicts of jobs that are about to be replaced, and any symptom that only they showed. */
export async function forgetJobs(sql: Sql, jobs: readonly JobKey[]): Promise<void> {
  const keys = [keysParam(jobs)];
  await sql.query(`DELETE FROM jobs USING ${GIVEN_KEYS} WHERE (jobs.repo, jobs.id) = (given.repo, given.id)`, keys);
  await sql.query(
    `DELETE FROM symptoms s USING ${GIVEN_KEYS} WHERE (s.repo, s.first_job) = (given.repo, given.id)
       AND NOT EXISTS (SELECT FROM sightings WHERE (issue, fingerprint) = (s.issue, s.fingerprint))`,
    keys,
  );
}

export async function beginStoring(sql: Sql, entries: LedgerEntry[]): Promise<void> {
  await sql.query(
    `INSERT INTO jobs (repo, id, state, name, status, time, branch, run, pull_request, sizes, digest, faults)
     SELECT repo, id, 'storing', name, status, time, branch, run, "pullRequest", sizes, digest, faults FROM jsonb_to_recordset($1::jsonb)
       AS given(repo text, id text, name text, status text, time timestamptz, branch text, run text,
         "pullRequest" int, sizes bigint[], digest text, faults int)`,
    [JSON.stringify(entries.map((entry) => ({ ...entry, time: iso(entry.time) })))],
  );
}

export async function finishStoring(sql: Sql, jobs: readonly JobKey[]): Promise<void> {
  await sql.query(
    `WITH stored AS (
       UPDATE jobs SET state = CASE status WHEN 'passed' THEN 'done' ELSE 'waiting' END
       FROM ${GIVEN_KEYS} WHERE (jobs.repo, jobs.id) = (given.repo, given.id) RETURNING jobs.repo, time)
     INSERT INTO repos (repo, stale_since) SELECT repo, min(time) FROM stored GROUP BY repo
     ON CONFLICT (repo) DO UPDATE SET stale_since = least(repos.stale_since, excluded.stale_since), changes = repos.changes + 1`,
    [keysParam(jobs)],
  );
}

export async function markInterrupted(sql: Sql, jobs: readonly JobKey[]): Promise<void> {
  await sql.query(
    `UPDATE jobs SET state = 'storing' FROM ${GIVEN_KEYS} WHERE (jobs.repo, jobs.id) = (given.repo, given.id)`,
    [keysParam(jobs)],
  );
}

export function interruptedJobs(sql: Sql): Promise<JobKey[]> {
  return sql.query("SELECT repo, id FROM jobs WHERE state = 'storing'");
}

/** Stored jobs with no verdict yet, in the order in which they are judged. */
export function waitingJobs(sql: Sql): Promise<JobKey[]> {
  return sql.query(`SELECT repo, id FROM jobs WHERE state = 'waiting' ORDER BY repo COLLATE "C", time, arrival`);
}

export async function areJudged(sql: Sql, jobs: readonly JobKey[]): Promise<boolean> {
  const owed = await sql.query(`SELECT FROM jobs JOIN ${GIVEN_KEYS} USING (repo, id) WHERE state <> 'done'`, [
    keysParam(jobs),
  ]);
  return owed.length === 0;
}

export async function oldestUnjudged(sql: Sql): Promise<number | undefined> {
  const [row] = await sql.query<{ time: number | null }>("SELECT min(time) AS time FROM jobs WHERE state <> 'done'");
  return row?.time ?? undefined;
}
