import { iso, type Sql } from './sql.ts';

export interface Stream {
  repo: string;
  names: string[];
  unwatchedSince: number | null;
}

export async function streamNamed(sql: Sql, repo: string): Promise<Stream | undefined> {
  const query = 'SELECT repo, names, unwatched_since AS "unwatchedSince" FROM streams WHERE repo = $1';
  return (await sql.query<Stream>(query, [repo]))[0];
}

/** Comes before the events are stored, so that no kill leaves any unwatched. */
export async function markUnwatched(sql: Sql, repo: string, since: number, names: string[]): Promise<void> {
  await sql.query(
    `INSERT INTO streams VALUES ($1, $2, $3) ON CONFLICT (repo)
     DO UPDATE SET names = excluded.names, unwatched_since = least(streams.unwatched_since, excluded.unwatched_since)`,
    [repo, names, iso(since)],
  );
}

export async function markWatched(sql: Sql, repo: string): Promise<void> {
  await sql.query('UPDATE streams SET unwatched_since = NULL WHERE repo = $1', [repo]);
}
