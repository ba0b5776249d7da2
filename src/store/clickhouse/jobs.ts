import { type Facts, type Job, type JobKey, keyOf } from '../job.ts';
import type { Params } from './connection.ts';
import type { ClickHouse } from './engine.ts';

/** The first two tests let ClickHouse use its index, and the last is the exact one. */
export const AMONG_JOBS = `repo IN {repos:Array(String)} AND job_id IN {ids:Array(String)}
  AND concat(repo, '\\n', job_id) IN {keys:Array(String)}`;

/** The most that one query's keys may add up to. They go to a server several times over, in a URL of at most 1 MiB. */
export const MAX_KEY_CHARS = 40_000;

export function among(jobs: readonly JobKey[]): Params {
  return { repos: [...new Set(jobs.map((job) => job.repo))], ids: jobs.map((job) => job.id), keys: jobs.map(keyOf) };
}

const SELECT_JOBS = `
  SELECT repo, job_id AS id, job AS name, name_in_log AS nameInLog, workflow, status,
    toUnixTimestamp64Milli(jobs.time) AS time, seconds, commit, base, branch,
    pull_request AS pullRequest, run, log, first_line AS firstLine, last_line AS lastLine
  FROM jobs`;

export interface Period {
  repo: string;
  since: number;
}

/** Each repository's jobs from its `since` on, oldest first. */
export function jobsSince(clickhouse: ClickHouse, periods: Period[]): Promise<Job[]> {
  return clickhouse.rows(
    `${SELECT_JOBS} WHERE repo IN {repos:Array(String)}
       AND toUnixTimestamp64Milli(jobs.time) >= {since:Array(Int64)}[indexOf({repos:Array(String)}, repo)]
     ORDER BY time, length(id), id`,
    { repos: periods.map((period) => period.repo), since: periods.map((period) => period.since) },
  );
}

/** For each repository with that many, the time of the job that lies `count` jobs before its period. */
export async function timeOfJobBefore(
  clickhouse: ClickHouse,
  periods: Period[],
  count: number,
): Promise<Map<string, number>> {
  const rows = await clickhouse.rows<{ repo: string; ms: number }>(
    `SELECT repo, toUnixTimestamp64Milli(time) AS ms FROM jobs WHERE repo IN {repos:Array(String)}
       AND ms < {until:Array(Int64)}[indexOf({repos:Array(String)}, repo)] ORDER BY repo DESC, time DESC LIMIT {count:UInt32}, 1 BY repo`,
    { repos: periods.map(({ repo }) => repo), until: periods.map(({ since }) => since), count },
  );
  return new Map(rows.map(({ repo, ms }) => [repo, ms]));
}

/** The jobs with this id or, failing that, those read from a file of this name. */
export async function findJobs(clickhouse: ClickHouse, id: string, repo = ''): Promise<Job[]> {
  const found = await clickhouse.rows<Job>(
    `${SELECT_JOBS} WHERE ({repo:String} = '' OR repo = {repo:String})
       AND (job_id = {id:String} OR startsWith(job_id, concat({id:String}, '@'))) ORDER BY time DESC`,
    { id, repo },
  );
  return found.some((job) => job.id === id) ? found.filter((job) => job.id === id) : found;
}

/** The commits of the latest few jobs, and of the first few. */
export async function sampleCommits(clickhouse: ClickHouse, repo: string): Promise<string[]> {
  const ofJobs = (order: string): string =>
    `(SELECT commit FROM jobs WHERE repo = {repo:String} AND commit != '' ORDER BY time ${order} LIMIT 1 BY commit LIMIT 10)`;
  const rows = await clickhouse.rows<{ commit: string }>(`${ofJobs('DESC')} UNION ALL ${ofJobs('ASC')}`, { repo });
  return rows.map(({ commit }) => commit);
}

const ON_REQUEST = 'pull_request = {pullRequest:UInt32} AND pull_request != 0';

export interface Place {
  repo: string;
  branch?: string | undefined;
  run?: string | undefined;
  pullRequest?: number | undefined;
}

/** More than share a name in any matrix. */
const NAMESAKES = 256;

/** The latest run of each job there. On a pull request, only its latest commit counts. */
export function latestRuns(
  clickhouse: ClickHouse,
  { repo, branch = '', run, runs = run ? [run] : [], pullRequest = 0 }: Place & { runs?: string[] },
): Promise<Job[]> {
  // Entries of a matrix may share a name, so a job that ran beside the latest is not replaced by it.
  return clickhouse.rows(
    `SELECT * FROM (
       ${SELECT_JOBS} WHERE repo = {repo:String} AND (branch = {branch:String} AND branch != '' OR run IN {runs:Array(String)}
         OR ${ON_REQUEST} AND commit IN (
           SELECT commit FROM jobs WHERE repo = {repo:String} AND ${ON_REQUEST} GROUP BY commit ORDER BY min(jobs.time) DESC LIMIT 1))
       ORDER BY time DESC LIMIT ${NAMESAKES} BY workflow, name)
     WINDOW namesakes AS (PARTITION BY workflow, name ORDER BY time DESC, id DESC)
     QUALIFY id = first_value(id) OVER namesakes
       OR run != '' AND run = first_value(run) OVER namesakes AND time + seconds * 1000 > first_value(time) OVER namesakes
     ORDER BY time DESC`,
    { repo, branch, runs, pullRequest },
  );
}

/** For each job name, the latest few passes since then that have a log. */
export function latestPassingLogs(
  clickhouse: ClickHouse,
  repo: string,
  since: number,
  count: number,
): Promise<Pick<Job, 'workflow' | 'name' | 'time'>[]> {
  return clickhouse.rows(
    `SELECT workflow, job AS name, toUnixTimestamp64Milli(jobs.time) AS time FROM jobs
     WHERE repo = {repo:String} AND jobs.time >= fromUnixTimestamp64Milli({since:Int64}) AND status = 'passed' AND log != 'none'
     ORDER BY time DESC LIMIT {count:UInt32} BY workflow, job`,
    { repo, since, count },
  );
}

/** The ids of those of these jobs that were stored without a log. */
export async function withoutLogs(clickhouse: ClickHouse, jobs: readonly JobKey[]): Promise<string[]> {
  const query = `SELECT job_id AS id FROM jobs WHERE ${AMONG_JOBS} AND log = 'none'`;
  return (await clickhouse.rows<{ id: string }>(query, among(jobs))).map(({ id }) => id);
}

export async function runsLackingLogs(clickhouse: ClickHouse, repo: string, runs: string[]): Promise<string[]> {
  const rows = await clickhouse.rows<{ run: string }>(
    `SELECT DISTINCT run FROM jobs
     WHERE repo = {repo:String} AND run IN {runs:Array(String)} AND status = 'passed' AND log = 'none'`,
    { repo, runs },
  );
  return rows.map(({ run }) => run);
}

export async function factsOf(clickhouse: ClickHouse, jobs: readonly JobKey[]): Promise<Map<string, Facts>> {
  if (jobs.length === 0) return new Map();
  const rows = await clickhouse.rows<JobKey & { facts: Facts }>(
    `SELECT repo, job_id AS id, facts FROM jobs WHERE ${AMONG_JOBS}`,
    among(jobs),
  );
  return new Map(rows.map((row) => [keyOf(row), row.facts]));
}

/** Removes whatever an interrupted or replaced insert left of these jobs. Running it again is harmless. */
export async function purgeJobs(clickhouse: ClickHouse, jobs: readonly JobKey[]): Promise<void> {
  for (const table of ['log_lines', 'tests', 'events', 'jobs']) {
    await clickhouse.run(`ALTER TABLE ${table} DELETE WHERE ${AMONG_JOBS}`, among(jobs));
  }
  // A view doesn't see deletions, and a kill can part it from its table, so each is worked out afresh.
  const views = await clickhouse.rows<{ name: string; query: string }>(
    "SELECT name, as_select AS query FROM system.tables WHERE database = currentDatabase() AND engine = 'MaterializedView'",
  );
  for (const { name, query } of views) {
    const table = name.replace(/_feed$/, '');
    await clickhouse.run(`TRUNCATE TABLE ${table}`);
    await clickhouse.run(`INSERT INTO ${table} ${query}`);
  }
}

/** Drops the lines and tests of the jobs before this time, and says how many jobs had some. The jobs themselves stay. */
export async function expireLogs(clickhouse: ClickHouse, before: number): Promise<number> {
  const isOld = 'time < fromUnixTimestamp64Milli({before:Int64})';
  const hasLog = `${isOld} AND log IN ('whole', 'cut-short')`;
  const [due] = await clickhouse.rows<{ jobs: number }>(
    `SELECT count() AS jobs FROM jobs WHERE ${hasLog} OR ${isOld} AND (repo, job_id) IN (SELECT repo, job_id FROM tests WHERE ${isOld})`,
    { before },
  );
  if (!due?.jobs) return 0;
  const old = `SELECT repo, job_id FROM \`${clickhouse.database}\`.jobs WHERE ${isOld}`;
  await clickhouse.run(`ALTER TABLE log_lines DELETE WHERE (repo, job_id) IN (${old})`, { before });
  await clickhouse.run(`ALTER TABLE tests DELETE WHERE ${isOld}`, { before });
  await clickhouse.run(`ALTER TABLE jobs UPDATE log = 'expired', first_line = 0, last_line = 0 WHERE ${hasLog}`, {
    before,
  });
  return due.jobs;
}
