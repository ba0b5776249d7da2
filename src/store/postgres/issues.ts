import { iso, type Sql } from './sql.ts';
import type { Blame } from './verdicts.ts';

/** A person resolved it, its pull request passed or closed, or it has long been quiet. */
type ClosedBy = 'person' | 'passed' | 'closed' | 'quiet';

const TREND_DAYS = 14;

/** What follows from an issue's jobs. */
export interface Standing {
  id: number;
  blame: Blame;
  /** The pull request that it belongs to, if it has been seen on no other code. */
  pullRequest: number | null;
  closedBy: ClosedBy | null;
}

export interface Issue extends Standing {
  title: string;
  state: 'open' | 'resolved';
  jobs: number;
  repo: string;
  /** Its repository is a stream of events, and each of its jobs is an hour in which it showed. */
  inStream: boolean;
  regressed: boolean;
  fixCommit: string | null;
  /** The time of its last job when a person resolved it. */
  failedUntil: number | null;
  firstSeen: number;
  lastSeen: number;
  jobNames: string[];
  branches: string[];
  /** Jobs hit on each of the last 14 days that its repository ran CI up to. */
  trend: number[];
}

/** Issues by id, or all of them; latest first. */
export async function listIssues(sql: Sql, ids?: number[]): Promise<Issue[]> {
  const rows = await sql.query<Omit<Issue, 'trend'> & { ages: number[] | null }>(
    `SELECT i.id, title, CASE WHEN closed_by IS NULL THEN 'open' ELSE 'resolved' END AS state, count(*) AS jobs, i.repo,
       i.repo IN (SELECT repo FROM streams) AS "inStream",
       blame, pull_request AS "pullRequest", closed_by AS "closedBy", regressed, fix_commit AS "fixCommit",
       failed_until AS "failedUntil", min(time) AS "firstSeen", max(time) AS "lastSeen",
       array_agg(DISTINCT name) AS "jobNames", array_remove(array_agg(DISTINCT branch), '') AS branches,
       array_agg(today - time::date) FILTER (WHERE today - time::date < $2) AS ages
     FROM issues i JOIN issue_jobs hit ON hit.issue = i.id AND ($1::int[] IS NULL OR hit.issue = ANY($1))
     JOIN (SELECT repo, (SELECT max(time)::date FROM jobs WHERE jobs.repo = repos.repo) AS today FROM repos OFFSET 0) latest
       ON latest.repo = i.repo
     GROUP BY i.id ORDER BY max(time) DESC, i.id DESC`,
    [ids ?? null, TREND_DAYS],
  );
  return rows.map(({ ages, ...issue }) => {
    const trend = new Array<number>(TREND_DAYS).fill(0);
    for (const age of ages ?? []) (trend[TREND_DAYS - 1 - age] as number)++;
    return { ...issue, trend };
  });
}

/** Oldest first. */
export function jobsOfIssues(sql: Sql, ids: number[]): Promise<{ issue: number; id: string }[]> {
  return sql.query('SELECT issue, id FROM issue_jobs WHERE issue = ANY($1) ORDER BY time, arrival', [ids]);
}

/** The issue that `id` is, or that it was merged into. */
export async function currentIssueId(sql: Sql, id: number): Promise<number | undefined> {
  const [row] = await sql.query<{ id: number }>('SELECT coalesce(merged_into, id) AS id FROM issues WHERE id = $1', [
    id,
  ]);
  return row?.id;
}

/** Holds other writers of issues off until the transaction ends. A sequence would skip numbers after a kill. */
export async function nextIssueId(sql: Sql): Promise<number> {
  await sql.script('LOCK TABLE issues IN SHARE ROW EXCLUSIVE MODE');
  return (await lastIssueId(sql)) + 1;
}

export async function lastIssueId(sql: Sql): Promise<number> {
  return (await sql.query<{ id: number | null }>('SELECT max(id) AS id FROM issues'))[0]?.id ?? 0;
}

export type NewIssue = Pick<Issue, 'id' | 'repo' | 'title'>;

export async function saveIssues(sql: Sql, issues: NewIssue[]): Promise<void> {
  await sql.query(
    'INSERT INTO issues (id, repo, title) SELECT * FROM jsonb_to_recordset($1::jsonb) AS given(id int, repo text, title text)',
    [JSON.stringify(issues)],
  );
}

export async function resolvedByPeople(sql: Sql, ids: number[]): Promise<Issue[]> {
  const rows = await sql.query<{ id: number }>("SELECT id FROM issues WHERE id = ANY($1) AND closed_by = 'person'", [
    ids,
  ]);
  return rows.length > 0
    ? listIssues(
        sql,
        rows.map((row) => row.id),
      )
    : [];
}

export async function markResolved(sql: Sql, { id, lastSeen }: Issue, fixCommit: string | undefined): Promise<void> {
  await sql.query(
    "UPDATE issues SET closed_by = 'person', regressed = false, failed_until = $2, fix_commit = $3 WHERE id = $1",
    [id, iso(lastSeen), fixCommit ?? null],
  );
}

export async function markRegressed(sql: Sql, ids: number[]): Promise<void> {
  await sql.query('UPDATE issues SET closed_by = NULL, regressed = true WHERE id = ANY($1)', [ids]);
}

/** A person's word that an issue is resolved stands until it regresses. */
export async function saveStandings(sql: Sql, standings: Standing[]): Promise<void> {
  await sql.query(
    `UPDATE issues SET blame = given.blame, pull_request = given."pullRequest",
       closed_by = CASE closed_by WHEN 'person' THEN closed_by ELSE coalesce(given."closedBy",
         (SELECT 'closed' FROM closed_requests c WHERE (c.repo, c.pull_request) = (issues.repo, given."pullRequest"))) END
     FROM jsonb_to_recordset($1::jsonb) AS given(id int, blame text, "pullRequest" int, "closedBy" text) WHERE issues.id = given.id`,
    [JSON.stringify(standings)],
  );
}

/**
 * Quiet is measured against the repository's latest job, so a pause in CI closes nothing.
 * An old failure that was only just read stays open, unless its job has been seen to pass since.
 */
export async function closeQuietIssues(sql: Sql, repos: string[], days: number): Promise<void> {
  await sql.query(
    `WITH latest AS (SELECT repo, max(time) AS time FROM jobs WHERE repo = ANY($1) GROUP BY repo),
     passes AS (SELECT repo, name, max(time) AS time FROM jobs WHERE repo = ANY($1) AND status = 'passed' GROUP BY repo, name),
     quiet AS (
       SELECT issue, max(passes.time) > max(hit.time) AS passed_since
       FROM issue_jobs hit JOIN latest USING (repo) LEFT JOIN passes USING (repo, name)
       GROUP BY issue HAVING max(hit.time) < max(latest.time) - make_interval(days => $2))
     UPDATE issues SET closed_by = 'quiet' FROM quiet
     WHERE id = quiet.issue AND closed_by IS NULL AND (passed_since OR opened_at < now() - make_interval(days => $2))`,
    [repos, days],
  );
}

export async function saveFindings(sql: Sql, findings: { issue: number; secondsLost: number }[]): Promise<void> {
  await sql.query(
    `UPDATE issues SET finding = given, seconds_lost = (given->>'secondsLost')::float8
     FROM jsonb_array_elements($1::jsonb) given WHERE id = (given->>'issue')::int`,
    [JSON.stringify(findings)],
  );
}

export async function findingOf<Finding>(sql: Sql, id: number): Promise<Finding | undefined> {
  const [row] = await sql.query<{ finding: Finding | null }>('SELECT finding FROM issues WHERE id = $1', [id]);
  return row?.finding ?? undefined;
}

/** Issues of other repositories that the same outage hit within a few hours. */
export function relatedIssues(sql: Sql, id: number): Promise<NewIssue[]> {
  return sql.query(
    `WITH outages AS (
       SELECT issue, hit.repo, time, CASE WHEN outage LIKE 'the runner%' THEN outage ELSE split_part(outage, ' failed', 1) END AS source
       FROM issue_jobs hit JOIN verdicts v ON (v.repo, v.job_id) = (hit.repo, hit.id) WHERE outage IS NOT NULL)
     SELECT id, repo, title FROM issues WHERE id IN (
       SELECT other.issue FROM outages own JOIN outages other USING (source)
       WHERE own.issue = $1 AND other.repo <> own.repo AND other.time BETWEEN own.time - interval '3 hours' AND own.time + interval '3 hours')
     ORDER BY id`,
    [id],
  );
}
