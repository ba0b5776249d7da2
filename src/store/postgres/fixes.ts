import type { Sql } from './sql.ts';

export interface PendingFix {
  commit: string;
  issue: number;
  change: string;
  absentFrom: string;
}

export async function saveFix(sql: Sql, { commit, issue, change, absentFrom }: PendingFix): Promise<void> {
  await sql.query('INSERT INTO fixes VALUES ($1, $2, $3, $4) ON CONFLICT (commit) DO UPDATE SET absent_from = $4', [
    commit,
    issue,
    change,
    absentFrom,
  ]);
}

export function pendingFixes(sql: Sql): Promise<(PendingFix & { repo: string })[]> {
  return sql.query(
    `SELECT commit, coalesce(merged_into, issue) AS issue, change, absent_from AS "absentFrom", repo FROM fixes JOIN issues ON id = issue`,
  );
}

export async function dropFixes(sql: Sql, issue: number): Promise<void> {
  await sql.query('DELETE FROM fixes USING issues WHERE id = issue AND coalesce(merged_into, id) = $1', [issue]);
}
