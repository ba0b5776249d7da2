import type { Sql } from './sql.ts';

export interface Repo {
  repo: string;
  defaultBranch: string | null;
  checkout: string | null;
  staleSince: number | null;
}

const SELECT_REPOS = 'SELECT repo, default_branch AS "defaultBranch", checkout, stale_since AS "staleSince" FROM repos';

export function reposNamed(sql: Sql, names: string[]): Promise<Repo[]> {
  return sql.query(`${SELECT_REPOS} WHERE repo = ANY($1)`, [names]);
}

export function staleRepos(sql: Sql): Promise<Repo[]> {
  return sql.query(`${SELECT_REPOS} WHERE stale_since IS NOT NULL`);
}

export async function markFresh(sql: Sql, names: string[]): Promise<void> {
  await sql.query('UPDATE repos SET stale_since = NULL WHERE repo = ANY($1)', [names]);
}

/** Has blame and the state of issues worked out again, from the first job of these issues on. */
export async function markStale(sql: Sql, issues: number[]): Promise<void> {
  await sql.query(
    `UPDATE repos SET stale_since = least(stale_since, hit.time)
     FROM (SELECT repo, min(time) AS time FROM issue_jobs WHERE issue = ANY($1) GROUP BY repo) hit WHERE hit.repo = repos.repo`,
    [issues],
  );
}

/** All blame depends on which branch is the default, so a change makes all of it stale. */
export async function setDefaultBranch(sql: Sql, names: string[], branch: string): Promise<void> {
  await sql.query(
    `UPDATE repos SET default_branch = $2, stale_since = (SELECT min(time) FROM jobs WHERE jobs.repo = repos.repo)
     WHERE repo = ANY($1) AND default_branch IS DISTINCT FROM $2`,
    [names, branch],
  );
}

export async function setCheckout(sql: Sql, names: string[], checkout: string): Promise<void> {
  await sql.query('UPDATE repos SET checkout = $2 WHERE repo = ANY($1)', [names, checkout]);
}

export function reposWithCheckouts(sql: Sql): Promise<{ repo: string; checkout: string }[]> {
  return sql.query('SELECT repo, checkout FROM repos WHERE checkout IS NOT NULL');
}

export async function repoNames(sql: Sql): Promise<string[]> {
  return (await sql.query<{ repo: string }>('SELECT repo FROM repos ORDER BY repo')).map(({ repo }) => repo);
}
