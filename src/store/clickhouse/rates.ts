import type { ClickHouse } from './engine.ts';

export interface HourlyRate {
  /** The hour's start. */
  time: number;
  runs: number;
  failures: number;
}

interface Window {
  repo: string;
  /** The ids of some runs of each job. */
  samples: string[];
  from: number;
  to: number;
}

const WITHIN = `repo = {repo:String}
  AND jobs.time BETWEEN fromUnixTimestamp64Milli({from:Int64}) AND fromUnixTimestamp64Milli({to:Int64})`;

/** How some jobs have fared, in each hour in which one of them ran. */
export function hourlyRates(clickhouse: ClickHouse, { repo, samples, from, to }: Window): Promise<HourlyRate[]> {
  return clickhouse.rows(
    `SELECT hour * 1000 AS time, runs, failures FROM (
       SELECT toInt64(toUnixTimestamp(toStartOfHour(jobs.time))) AS hour, count() AS runs, countIf(status = 'failed') AS failures
       FROM jobs WHERE ${WITHIN} AND status != 'cancelled'
         AND (workflow, job) IN (SELECT workflow, job FROM jobs WHERE ${WITHIN} AND job_id IN {samples:Array(String)})
       GROUP BY hour)`,
    { repo, samples, from, to },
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
