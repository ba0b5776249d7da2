import type { Sql } from './sql.ts';

export interface Repo {
  repo: string;
  defaultBranch: string | null;
  checkout: string | null;
  /** Its address at a provider. */
  source: string | null;
  syncedUntil: number | null;
  staleSince: number | null;
  /** Counts the times that it was made stale. */
  changes: number;
}

const SELECT_REPOS = `SELECT repo, default_branch AS "defaultBranch", checkout, source, synced_until AS "syncedUntil",
  stale_since AS "staleSince", changes FROM repos`;

export function reposNamed(sql: Sql, names: string[]): Promise<Repo[]> {
  return sql.query(`${SELECT_REPOS} WHERE repo = ANY($1)`, [names]);
}

export function staleRepos(sql: Sql): Promise<Repo[]> {
  return sql.query(`${SELECT_REPOS} WHERE stale_since IS NOT NULL`);
}

/** One that another process has changed since it was read stays stale. */
export async function markFresh(sql: Sql, repos: Repo[]): Promise<void> {
  await sql.query(
    `UPDATE repos SET stale_since = NULL FROM jsonb_to_recordset($1::jsonb) AS given(repo text, changes bigint)
     WHERE (repos.repo, repos.changes) = (given.repo, given.changes)`,
    [JSON.stringify(repos)],
  );
}

/** Has blame and the state of issues worked out again, from the first job of these issues on. */
export async function markStale(sql: Sql, issues: number[]): Promise<void> {
  await sql.query(
    `UPDATE repos SET stale_since = least(stale_since, hit.time), changes = changes + 1
     FROM (SELECT repo, min(time) AS time FROM issue_jobs WHERE issue = ANY($1) GROUP BY repo) hit WHERE hit.repo = repos.repo`,
    [issues],
  );
}

/** All blame depends on which branch is the default, so a change makes all of it stale. */
export async function setDefaultBranch(sql: Sql, names: string[], branch: string): Promise<void> {
  await sql.query(
    `UPDATE repos SET default_branch = $2, changes = changes + 1,
       stale_since = (SELECT min(time) FROM jobs WHERE jobs.repo = repos.repo)
     WHERE repo = ANY($1) AND default_branch IS DISTINCT FROM $2`,
    [names, branch],
  );
}

export async function setCheckout(sql: Sql, names: string[], checkout: string): Promise<void> {
  await sql.query('UPDATE repos SET checkout = $2 WHERE repo = ANY($1)', [names, checkout]);
}

export async function repoNames(sql: Sql): Promise<string[]> {
  return (await sql.query<{ repo: string }>('SELECT repo FROM repos ORDER BY repo')).map(({ repo }) => repo);
}
