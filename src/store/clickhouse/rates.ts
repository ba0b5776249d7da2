import type { ClickHouse } from './engine.ts';

export interface RateBucket {
  /** Its start. */
  time: number;
  runs: number;
  failures: number;
  /** The failures that show the issue. */
  hits: number;
}

interface Window {
  repo: string;
  /** The ids of an issue's jobs. */
  hits: string[];
  from: number;
  to: number;
}

const WITHIN = `repo = {repo:String}
  AND jobs.time BETWEEN fromUnixTimestamp64Milli({from:Int64}) AND fromUnixTimestamp64Milli({to:Int64})`;

/** How the jobs that an issue hits have fared, in each hour in which one of them ran. */
export function hourlyRates(clickhouse: ClickHouse, { repo, hits, from, to }: Window): Promise<RateBucket[]> {
  return clickhouse.rows(
    `SELECT hour * 1000 AS time, runs, failures, hits FROM (
       SELECT toInt64(toUnixTimestamp(toStartOfHour(jobs.time))) AS hour, count() AS runs,
         countIf(status = 'failed' OR job_id IN {hits:Array(String)}) AS failures, countIf(job_id IN {hits:Array(String)}) AS hits
       FROM jobs WHERE ${WITHIN} AND (status != 'cancelled' OR job_id IN {hits:Array(String)})
         AND (workflow, job) IN (SELECT workflow, job FROM jobs WHERE ${WITHIN} AND job_id IN {hits:Array(String)})
       GROUP BY hour)
     ORDER BY time`,
    { repo, hits, from, to },
  );
}

/** When each of these commits was first tested itself. */
export async function firstTested(
  clickhouse: ClickHouse,
  repo: string,
  commits: string[],
): Promise<Map<string, number>> {
  const rows = await clickhouse.rows<{ commit: string; ms: number }>(
    `SELECT commit, toUnixTimestamp64Milli(min(time)) AS ms FROM jobs
     WHERE repo = {repo:String} AND commit IN {commits:Array(String)} GROUP BY commit`,
    { repo, commits },
  );
  return new Map(rows.map(({ commit, ms }) => [commit, ms]));
}
