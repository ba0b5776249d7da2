import type { Quote } from '../../logs/line.ts';
import type { JobKey } from '../job.ts';
import { GIVEN_KEYS, keysParam } from './ledger.ts';
import { iso, type Sql } from './sql.ts';

export interface Answered {
  repo: string;
  kind: 'comment' | 'announcement' | 'rerun';
  subject: string | number;
  /** Stands for the facts that it was made from. */
  stamp: string;
  /** Stands for what was sent. */
  digest?: string;
}

export async function markAnswered(sql: Sql, { repo, kind, subject, stamp, digest = '' }: Answered): Promise<void> {
  await sql.query(
    'INSERT INTO answers VALUES ($1, $2, $3, $4, $5) ON CONFLICT (repo, kind, subject) DO UPDATE SET stamp = $4, digest = $5',
    [repo, kind, String(subject), stamp, digest],
  );
}

export interface DueRequest {
  request: number;
  stamp: string;
  /** Changes with its failures and as its runs end, but not with each job that passes. */
  facts: string;
  digest: string | null;
}

/** Open requests that have had a failure since then, and of which more is known than when they were last answered. */
export function requestsToAnswer(sql: Sql, repo: string, since: number): Promise<DueRequest[]> {
  return sql.query(
    `WITH failures AS (
       SELECT j.pull_request AS request, string_agg(concat(v.blame, i.id, i.blame, i.finding->>'standing'), '' ORDER BY arrival, i.id) AS facts
       FROM jobs j JOIN verdicts v ON (v.repo, v.job_id) = (j.repo, j.id)
       LEFT JOIN sightings s ON (s.repo, s.job_id, s.position) = (j.repo, j.id, 0) LEFT JOIN issues i ON i.id = s.issue
       WHERE j.repo = $1 AND j.status <> 'passed' AND j.time >= $2 AND j.pull_request <> 0
         AND NOT EXISTS (SELECT FROM closed_requests c WHERE (c.repo, c.pull_request) = (j.repo, j.pull_request))
       GROUP BY j.pull_request),
     stamped AS (
       SELECT request, md5(concat(facts, runs)) AS facts, md5(concat(facts, runs, jobs)) AS stamp FROM failures, LATERAL (
         SELECT count(*) AS jobs, string_agg(DISTINCT run || stamp, '' ORDER BY run || stamp) AS runs FROM jobs LEFT JOIN synced_runs USING (repo, run)
         WHERE (repo, pull_request) = ($1, request) AND pull_request <> 0 AND state = 'done') own)
     SELECT request, stamped.stamp, facts, digest FROM stamped
     LEFT JOIN answers a ON (a.repo, a.kind, a.subject) = ($1, 'comment', request::text)
     WHERE a.stamp IS DISTINCT FROM stamped.stamp ORDER BY request DESC`,
    [repo, iso(since)],
  );
}

/**
 * Issues that have become everyone's concern since then, and are yet to be announced: by their first job, their first
 * beyond the pull request where they began, or their first after a fix.
 */
export function issuesToAnnounce(sql: Sql, repo: string, since: number): Promise<{ id: number; stamp: string }[]> {
  return sql.query(
    `SELECT i.id, news.stamp FROM issues i, LATERAL (SELECT CASE WHEN regressed THEN failed_until::text ELSE '' END AS stamp) news
     WHERE i.repo = $1 AND closed_by IS NULL AND i.pull_request IS NULL AND merged_into IS NULL
       AND NOT EXISTS (SELECT FROM answers a WHERE (a.repo, a.kind, a.subject, a.stamp) = ($1, 'announcement', i.id::text, news.stamp))
       AND $2 <= (
         SELECT coalesce(min(time) FILTER (WHERE request = 0 OR request <> first_request), min(time)) FROM (
           SELECT time, j.pull_request AS request, first_value(j.pull_request) OVER (ORDER BY time) AS first_request
           FROM sightings s JOIN jobs j ON (j.repo, j.id) = (s.repo, s.job_id)
           WHERE s.issue = i.id AND (NOT regressed OR time > failed_until)) hits)
     ORDER BY i.id`,
    [repo, iso(since)],
  );
}

/** Whole runs since then, never re-run or overtaken, in which every failure is an outage or shows only known flakes. */
export function runsToRerun(sql: Sql, repo: string, since: number): Promise<{ run: string; stamp: string }[]> {
  return sql.query(
    `SELECT j.run, synced.stamp FROM synced_runs synced JOIN jobs j USING (repo, run)
     LEFT JOIN verdicts v ON (v.repo, v.job_id) = (j.repo, j.id)
     WHERE j.repo = $1 AND j.run <> '' AND j.status = 'failed' AND v.knock_on IS NULL
       AND j.run IN (SELECT run FROM jobs WHERE repo = $1 AND status <> 'passed' AND time >= $2)
       AND NOT EXISTS (SELECT FROM answers a WHERE (a.repo, a.kind, a.subject) = ($1, 'rerun', j.run))
     GROUP BY j.run, synced.stamp HAVING bool_and(
       v.job_id IS NOT NULL
       AND (v.blame = 'infra' OR NOT EXISTS (SELECT FROM sightings s JOIN issues i ON i.id = s.issue
         WHERE (s.repo, s.job_id) = (j.repo, j.id) AND i.blame <> 'flaky'))
       AND NOT EXISTS (SELECT FROM jobs other
         WHERE (other.repo, other.name, other.branch) = (j.repo, j.name, j.branch) AND other.time > j.time)
       AND NOT EXISTS (SELECT FROM jobs other
         WHERE (other.repo, other.run, other.name) = (j.repo, j.run, j.name) AND other.run <> '' AND other.time < j.time))`,
    [repo, iso(since)],
  );
}

/** The lines of each job's leading symptom. */
export function leadingLines(sql: Sql, jobs: readonly JobKey[]): Promise<(JobKey & { lines: Quote[] })[]> {
  return sql.query(
    `SELECT given.repo, id, lines FROM sightings s JOIN ${GIVEN_KEYS} ON (s.repo, s.job_id, s.position) = (given.repo, given.id, 0)`,
    [keysParam(jobs)],
  );
}
