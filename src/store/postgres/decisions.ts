import type { Entry, EntryOf, History } from '../../decide/log/entries.ts';
import type { LogFiles } from '../../decide/log/log-files.ts';
import { locksOn } from './locks.ts';
import type { Postgres, Sql } from './sql.ts';

const PAGE_ENTRIES = 2000;

async function saveEntries(sql: Sql, entries: Entry[]): Promise<void> {
  const rows = entries.map((entry) => ({
    kind: entry.kind,
    question: 'question' in entry ? entry.question : null,
    entry: JSON.stringify(entry),
  }));
  await sql.query(
    `INSERT INTO decision_log (kind, question, entry)
     SELECT kind, question, entry::json FROM jsonb_to_recordset($1::jsonb) AS given(kind text, question text, entry text)`,
    [JSON.stringify(rows)],
  );
}

/** Copies what is new in the log's files. Entries and the place reached are saved together, so a kill doubles none. */
export function takeInDecisions(postgres: Postgres, files: LogFiles): Promise<void> {
  return postgres.locked(locksOn('decisions'), () => takeIn(postgres, files));
}

async function takeIn(postgres: Postgres, files: LogFiles): Promise<void> {
  const taken = await postgres.query<{ name: string; bytes: number }>('SELECT name, bytes FROM decision_files');
  for (const day of files.names()) {
    const name = `${files.id()}/${day}`;
    const file = files.file(day, taken.find((known) => known.name === name)?.bytes);
    for (const entries of file.newRows()) {
      await postgres.transaction(async (sql) => {
        await saveEntries(sql, entries);
        await sql.query('INSERT INTO decision_files VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET bytes = $2', [
          name,
          file.offset,
        ]);
      });
    }
  }
}

type Placed<Kind> = { position: number; entry: EntryOf<Kind> };

async function* pagesOf<Kind extends Entry['kind']>(
  sql: Sql,
  kinds: Kind[],
  { question, start = 0 }: { question?: string | undefined; start?: number },
): AsyncGenerator<Placed<Kind>[]> {
  for (let after: number | undefined = start; after !== undefined; ) {
    const rows: Placed<Kind>[] = await sql.query(
      `SELECT position, entry FROM decision_log
       WHERE kind = ANY($1) AND ($2::text IS NULL OR question = $2) AND position > $3 ORDER BY position LIMIT $4`,
      [kinds, question ?? null, after, PAGE_ENTRIES],
    );
    yield rows;
    after = rows[PAGE_ENTRIES - 1]?.position;
  }
}

export function decisionHistory(sql: Sql): History {
  return {
    async *read<Kind extends Entry['kind']>(kinds: Kind[], question?: string) {
      for await (const rows of pagesOf(sql, kinds, { question })) yield rows.map(({ entry }) => entry);
    },
  };
}

export const callsAfter = (sql: Sql, start: number): AsyncGenerator<Placed<'call'>[]> =>
  pagesOf(sql, ['call'], { start });

/** It grows whenever the log has news of this question. */
export async function lastPositionOf(sql: Sql, question: string): Promise<number> {
  const [row] = await sql.query<{ position: number }>(
    'SELECT position FROM decision_log WHERE question = $1 ORDER BY position DESC LIMIT 1',
    [question],
  );
  return row?.position ?? 0;
}
