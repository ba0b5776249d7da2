import type { Sql } from './sql.ts';

/** jsonb holds no NUL and no half of a character, and a model may write either. */
export const storable = (value: unknown): string =>
  JSON.stringify(value, (_, inner) => (typeof inner === 'string' ? inner.replaceAll('\0', '').toWellFormed() : inner));

export async function saveInvestigation(sql: Sql, issue: number, conclusion: object, trace: object[]): Promise<void> {
  await sql.query(
    'INSERT INTO investigations VALUES ($1, $2::jsonb, $3::jsonb) ON CONFLICT (issue) DO UPDATE SET conclusion = $2::jsonb, trace = $3::jsonb',
    [issue, storable(conclusion), storable(trace)],
  );
}

export async function conclusionsOf<Conclusion>(sql: Sql, issues: number[]): Promise<Map<number, Conclusion>> {
  const rows = await sql.query<{ issue: number; conclusion: Conclusion }>(
    'SELECT issue, conclusion FROM investigations WHERE issue = ANY($1)',
    [issues],
  );
  return new Map(rows.map(({ issue, conclusion }) => [issue, conclusion]));
}

export async function traceOf<Step>(sql: Sql, issue: number): Promise<Step[]> {
  const [row] = await sql.query<{ trace: Step[] }>('SELECT trace FROM investigations WHERE issue = $1', [issue]);
  return row?.trace ?? [];
}

/** For issues that are no longer what was investigated. */
export async function dropInvestigations(sql: Sql, issues: number[]): Promise<void> {
  await sql.query('DELETE FROM investigations WHERE issue = ANY($1)', [issues]);
}

/** The merged issue keeps the best investigation among its parts: a verified one, and then its own. */
export async function mergeInvestigations(sql: Sql, target: number, others: number[]): Promise<void> {
  await sql.query(
    `INSERT INTO investigations SELECT $1, conclusion, trace FROM investigations WHERE issue = $1 OR issue = ANY($2)
     ORDER BY conclusion->>'standing' = 'verified' DESC, issue = $1 DESC LIMIT 1
     ON CONFLICT (issue) DO UPDATE SET conclusion = excluded.conclusion, trace = excluded.trace`,
    [target, others],
  );
}

/** Open issues that are not one author's, are owed an investigation, and were seen in their repository's last few days. */
export async function uninvestigated(sql: Sql, repos: string[], days: number): Promise<number[]> {
  const rows = await sql.query<{ id: number }>(
    `SELECT DISTINCT i.id FROM (SELECT repo, max(time) AS time FROM jobs WHERE repo = ANY($1) GROUP BY repo) latest
     JOIN issue_jobs hit ON hit.repo = latest.repo AND hit.time >= latest.time - make_interval(days => $2)
     JOIN issues i ON i.id = hit.issue
     WHERE closed_by IS NULL AND pull_request IS NULL AND NOT EXISTS (SELECT FROM investigations WHERE issue = i.id AND conclusion->>'isOwed' IS DISTINCT FROM 'true')`,
    [repos, days],
  );
  return rows.map(({ id }) => id);
}

export async function wasSplit(sql: Sql, issues: number[]): Promise<boolean> {
  return (
    (await sql.query("SELECT FROM symptoms WHERE issue = ANY($1) AND (was_split OR job_name <> '') LIMIT 1", [issues]))
      .length > 0
  );
}
