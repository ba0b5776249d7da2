import type { JobKey } from '../job.ts';
import { iso, type Sql } from './sql.ts';

/** A repository that has sent no webhook for this long is no longer swept. */
const WATCHED_DAYS = 30;

/** Says whether the name was free, or this provider's already. */
export async function claimSource(sql: Sql, repo: string, provider: string, source: string): Promise<boolean> {
  const claimed = await sql.query(
    `INSERT INTO repos (repo, source) VALUES ($1, $2) ON CONFLICT (repo) DO UPDATE SET source = $2
     WHERE repos.source IS NULL OR repos.source ~ ('^(https://)?' || $3) RETURNING repo`,
    [repo, source, provider],
  );
  return claimed.length > 0;
}

export async function markSyncedUntil(sql: Sql, repo: string, time: number): Promise<void> {
  await sql.query('UPDATE repos SET synced_until = greatest(synced_until, $2) WHERE repo = $1', [repo, iso(time)]);
}

/** Gives its source, if this is the first that was heard of it. */
export async function markHeard(sql: Sql, repo: string): Promise<string | null> {
  const [first] = await sql.query<{ source: string | null }>(
    'SELECT source FROM repos WHERE repo = $1 AND last_heard IS NULL',
    [repo],
  );
  await sql.query('UPDATE repos SET last_heard = now() WHERE repo = $1', [repo]);
  return first?.source ?? null;
}

/** Those that have lately sent a webhook or an upload. */
export function watchedRepos(sql: Sql): Promise<{ repo: string; source: string | null }[]> {
  return sql.query('SELECT repo, source FROM repos WHERE last_heard > now() - make_interval(days => $1)', [
    WATCHED_DAYS,
  ]);
}

export async function syncedStamps(sql: Sql, repo: string, runs: string[]): Promise<Map<string, string>> {
  const rows = await sql.query<{ run: string; stamp: string }>(
    'SELECT run, stamp FROM synced_runs WHERE repo = $1 AND run = ANY($2)',
    [repo, runs],
  );
  return new Map(rows.map(({ run, stamp }) => [run, stamp]));
}

export async function markSynced(sql: Sql, repo: string, runs: { id: string; stamp: string }[]): Promise<void> {
  await sql.query(
    `INSERT INTO synced_runs SELECT DISTINCT ON (id) $1::text, id, stamp FROM jsonb_to_recordset($2::jsonb) AS given(id text, stamp text)
     ON CONFLICT (repo, run) DO UPDATE SET stamp = excluded.stamp`,
    [repo, JSON.stringify(runs)],
  );
}

export function jobsOfRuns(
  sql: Sql,
  repo: string,
  runs: string[],
): Promise<(JobKey & { status: string; pullRequest: number })[]> {
  return sql.query(
    `SELECT repo, id, status, pull_request AS "pullRequest" FROM jobs
     WHERE repo = $1 AND run = ANY($2) AND run <> '' AND state <> 'storing'`,
    [repo, runs],
  );
}

/** The pull requests that open issues belong to. */
export async function requestsWithIssues(sql: Sql, repo: string): Promise<number[]> {
  const rows = await sql.query<{ request: number }>(
    'SELECT DISTINCT pull_request AS request FROM issues WHERE repo = $1 AND closed_by IS NULL AND pull_request > 0 AND merged_into IS NULL',
    [repo],
  );
  return rows.map(({ request }) => request);
}

/** A request's own issues close and reopen with it. */
export async function setRequestState(sql: Sql, repo: string, request: number, isOpen: boolean): Promise<void> {
  const record = isOpen
    ? 'DELETE FROM closed_requests WHERE (repo, pull_request) = ($1, $2)'
    : 'INSERT INTO closed_requests VALUES ($1, $2) ON CONFLICT DO NOTHING';
  await sql.query(
    `WITH recorded AS (${record})
     UPDATE issues SET closed_by = $3 WHERE (repo, pull_request) = ($1, $2) AND coalesce(closed_by, 'closed') = 'closed'`,
    [repo, request, isOpen ? null : 'closed'],
  );
}

/** The issues that jobs have hit since findings were last brought up to date, and the arrival to mark once they are. */
export async function freshlyHit(sql: Sql, repo: string): Promise<{ issues: number[]; until: number }> {
  const [found] = await sql.query<{ issues: number[]; until: number }>(
    `SELECT ARRAY(SELECT DISTINCT issue FROM jobs j JOIN sightings s ON (s.repo, s.job_id) = (j.repo, j.id)
         WHERE j.repo = $1 AND arrival > found_until) AS issues,
       coalesce((SELECT min(arrival) - 1 FROM jobs WHERE repo = $1 AND state <> 'done'),
         (SELECT max(arrival) FROM jobs WHERE repo = $1), 0) AS until
     FROM repos WHERE repo = $1`,
    [repo],
  );
  return found ?? { issues: [], until: 0 };
}

export async function markFound(sql: Sql, repo: string, until: number): Promise<void> {
  await sql.query('UPDATE repos SET found_until = $2 WHERE repo = $1', [repo, until]);
}
