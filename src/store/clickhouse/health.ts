import type { ClickHouse } from './engine.ts';

/** Whole days in UTC, as `2026-03-08`, in one repository or all. */
export type Scope = { repo: string; from: string; to: string };

const IN_REPO = "({repo:String} = '' OR repo = {repo:String})";
const IN_SCOPE = `${IN_REPO} AND day BETWEEN {from:Date} AND {to:Date}`;

/** The last day on which a job ran. */
export async function lastDay(clickhouse: ClickHouse, repo: string): Promise<string | undefined> {
  const query = `SELECT day FROM outcome_counts WHERE ${IN_REPO} ORDER BY day DESC LIMIT 1`;
  return (await clickhouse.rows<{ day: string }>(query, { repo }))[0]?.day;
}

export interface Tally {
  runs: number;
  failures: number;
  /** Of the `timed` jobs, whose length is known. */
  seconds: number;
  timed: number;
}

export interface WorkflowDay extends Tally {
  repo: string;
  workflow: string;
  day: string;
}

export function workflowDays(clickhouse: ClickHouse, scope: Scope): Promise<WorkflowDay[]> {
  return clickhouse.rows(
    `SELECT repo, workflow, day, sum(r) AS runs, sum(f) AS failures, sum(s) AS seconds, sum(t) AS timed FROM (
       SELECT repo, workflow, day, toUInt64(runs) AS r, toUInt64(failures) AS f, toFloat64(0) AS s, toUInt64(0) AS t
       FROM failure_rates WHERE ${IN_SCOPE}
       UNION ALL SELECT repo, workflow, day, 0, 0, toFloat64(total_seconds), toUInt64(runs) FROM job_timings WHERE ${IN_SCOPE})
     GROUP BY repo, workflow, day`,
    scope,
  );
}

export interface SlowStep {
  repo: string;
  job: string;
  step: string;
  runs: number;
  meanSeconds: number;
  maxSeconds: number;
}

export function slowestSteps(clickhouse: ClickHouse, scope: Scope, limit: number): Promise<SlowStep[]> {
  return clickhouse.rows(
    `SELECT repo, job, step, sum(step_timings.runs) AS runs, sum(total_seconds) / runs AS meanSeconds, max(max_seconds) AS maxSeconds
     FROM step_timings WHERE ${IN_SCOPE} AND step != '' GROUP BY repo, workflow, job, step HAVING meanSeconds > 0
     ORDER BY meanSeconds DESC, repo, job, step LIMIT {limit:UInt32}`,
    { ...scope, limit },
  );
}

export interface FlakyTest {
  repo: string;
  name: string;
  /** The jobs in which it failed on code that also passed. */
  flakes: number;
  /** The latest of them. */
  job: string;
  /** Null if the test runner's own retry hid it, so that no job failed. */
  issue: number | null;
}

/** Tests that their reports show to have passed on a retry. */
export function retriedTests(clickhouse: ClickHouse, scope: Scope, limit: number): Promise<FlakyTest[]> {
  return clickhouse.rows(
    `SELECT repo, trimBoth(concat(suite, ' ', tests.name)) AS name, uniqExact(job_id) AS flakes, argMax(job_id, time) AS job, NULL AS issue
     FROM tests WHERE status = 'flaky' AND ${IN_REPO} AND toDate(time) BETWEEN {from:Date} AND {to:Date}
     GROUP BY repo, name ORDER BY flakes DESC, repo, name LIMIT {limit:UInt32}`,
    { ...scope, limit },
  );
}

/** How many lines the failed jobs printed, counting at most `cap` of each. */
export async function linesOfFailures(clickhouse: ClickHouse, cap: number): Promise<{ jobs: number; lines: number }> {
  const [row] = await clickhouse.rows<{ jobs: number; lines: number }>(
    `SELECT count() AS jobs, sum(least(toFloat64(last_line - first_line + 1), {cap:Float64})) AS lines
     FROM jobs WHERE status = 'failed' AND last_line > 0`,
    { cap },
  );
  return row ?? { jobs: 0, lines: 0 };
}
