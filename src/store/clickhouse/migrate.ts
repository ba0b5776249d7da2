import { tooNew } from '../store-error.ts';
import type { ClickHouse } from './engine.ts';
import { type Statement, tables } from './migrations/001-tables.ts';
import { events } from './migrations/002-events.ts';

/** Append only. ClickHouse has no transactions, so each statement must be harmless to run again after a kill. */
export const MIGRATIONS: Statement[][] = [tables, events];

async function apply(clickhouse: ClickHouse, statement: Statement): Promise<void> {
  if (typeof statement === 'string') return clickhouse.run(statement);
  await clickhouse.run(statement.sql).catch((error: Error) => {
    if (!statement.harmless.test(error.message)) throw error;
  });
}

export async function migrateClickHouse(clickhouse: ClickHouse): Promise<void> {
  await clickhouse.run('CREATE TABLE IF NOT EXISTS migrations (version UInt32) ENGINE = MergeTree ORDER BY version');
  const [applied] = await clickhouse.rows<{ version: number }>('SELECT max(version) AS version FROM migrations');
  if ((applied?.version ?? 0) > MIGRATIONS.length) throw tooNew('The ClickHouse database');
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index < (applied?.version ?? 0)) continue;
    for (const statement of statements) await apply(clickhouse, statement);
    await clickhouse.insert('migrations', [{ version: index + 1 }]);
  }
}
