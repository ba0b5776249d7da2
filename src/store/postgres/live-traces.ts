import { storable } from './investigations.ts';
import type { Sql } from './sql.ts';

export async function saveLiveTrace(sql: Sql, issue: number, trace: object[]): Promise<void> {
  await sql.query(
    'INSERT INTO live_traces VALUES ($1, $2::jsonb, now()) ON CONFLICT (issue) DO UPDATE SET trace = $2::jsonb, heard_at = now()',
    [issue, storable(trace)],
  );
}

export async function dropLiveTrace(sql: Sql, issue: number): Promise<void> {
  await sql.query('DELETE FROM live_traces WHERE issue = $1', [issue]);
}

/** One that has been silent for longer than `seconds` was left by a kill. */
export async function liveTraceOf<Step>(sql: Sql, issue: number, seconds: number): Promise<Step[] | undefined> {
  const [row] = await sql.query<{ trace: Step[] }>(
    'SELECT trace FROM live_traces WHERE issue = $1 AND heard_at > now() - make_interval(secs => $2)',
    [issue, seconds],
  );
  return row?.trace;
}
