import type { FlakyTest, Scope } from '../clickhouse/health.ts';
import type { Sql } from './sql.ts';

/** Tests that failed a job, where the same job passed on the same code. */
export function flakyTests(sql: Sql, { repo, from, to }: Scope, limit: number): Promise<FlakyTest[]> {
  return sql.query(
    `SELECT flaky.repo, known.title AS name, flakes, job, flaky.issue FROM (
       SELECT v.repo, original, min(issue) AS issue, count(*) AS flakes, (array_agg(v.job_id ORDER BY time DESC))[1] AS job
       FROM verdicts v,
         LATERAL (SELECT time FROM jobs j WHERE (j.repo, j.id) = (v.repo, v.job_id) OFFSET 0) ran,
         LATERAL (SELECT DISTINCT original, issue FROM sightings s WHERE (s.repo, s.job_id) = (v.repo, v.job_id)) seen
       WHERE v.blame = 'flaky' AND $1 IN ('', v.repo) AND time >= $2::date AND time < $3::date + 1
       GROUP BY v.repo, original ORDER BY flakes DESC, issue, original) flaky,
     LATERAL (SELECT title FROM symptoms s WHERE (s.repo, s.fingerprint, job_name, kind) = (flaky.repo, original, '', 'test') OFFSET 0) known
     ORDER BY flakes DESC, flaky.issue LIMIT $4`,
    [repo, from, to, limit],
  );
}

/** What became of all failed jobs of CI. A stream's episodes are stored as failed jobs too, and are left out. */
export interface Funnel {
  failures: number;
  /** They only followed another job down. */
  knockOns: number;
  repeats: number;
  /** The repeats that needed no hosted model and no person. */
  freeRepeats: number;
  /** New, or regressions. */
  fresh: number;
  /** Issues that a hosted model has worked on. */
  investigations: number;
}

export async function funnelOf(sql: Sql): Promise<Funnel> {
  const isRepeat = "knock_on IS NULL AND verdict = 'repeat'";
  const inCi = 'repo NOT IN (SELECT repo FROM streams)';
  const [funnel] = await sql.query<Funnel>(
    `SELECT count(*) AS failures, count(knock_on) AS "knockOns", count(*) FILTER (WHERE ${isRepeat}) AS repeats,
       count(*) FILTER (WHERE ${isRepeat} AND settled_by IN ('rule', 'local')) AS "freeRepeats",
       count(*) FILTER (WHERE knock_on IS NULL AND verdict <> 'repeat') AS fresh,
       (SELECT count(*) FROM investigations JOIN issues ON id = issue
        WHERE ${inCi} AND conclusion->>'by' NOT IN ('code', 'mcp')) AS investigations
     FROM verdicts WHERE ${inCi} AND (knock_on IS DISTINCT FROM 'cancelled' OR same_as IS NOT NULL)`,
  );
  return funnel as Funnel;
}

export interface Hit {
  id: string;
  name: string;
  time: number;
}

/** The jobs that an issue has hit, oldest first. Thousands parse far faster as one value than as rows. */
export async function hitsOf(sql: Sql, issue: number): Promise<{ repo: string; hits: Hit[] } | undefined> {
  const [row] = await sql.query<{ repo: string; hits: [string, string, number][] }>(
    `SELECT repo, json_agg(json_build_array(id, name, round(date_part('epoch', time) * 1000)) ORDER BY time) AS hits
     FROM issue_jobs WHERE issue = $1 GROUP BY repo`,
    [issue],
  );
  return row && { repo: row.repo, hits: row.hits.map(([id, name, time]) => ({ id, name, time })) };
}
