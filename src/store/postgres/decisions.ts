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

export function decisionHistory(sql: Sql): History {
  return {
    async *read<Kind extends Entry['kind']>(kinds: Kind[], question?: string) {
      for (let after: number | undefined = 0; after !== undefined; ) {
        const rows: { position: number; entry: EntryOf<Kind> }[] = await sql.query(
          `SELECT position, entry FROM decision_log
           WHERE kind = ANY($1) AND ($2::text IS NULL OR question = $2) AND position > $3 ORDER BY position LIMIT $4`,
          [kinds, question ?? null, after, PAGE_ENTRIES],
        );
        yield rows.map(({ entry }) => entry);
        after = rows[PAGE_ENTRIES - 1]?.position;
      }
    },
  };
}
