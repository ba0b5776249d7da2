import { tooNew } from '../store-error.ts';
import type { ClickHouse } from './engine.ts';
import { tables } from './migrations/001-tables.ts';
import { events } from './migrations/003-events.ts';

/** Append only. ClickHouse has no transactions, so each statement must be harmless to run again after a kill. */
export const MIGRATIONS: string[][] = [tables, events];

export async function migrateClickHouse(clickhouse: ClickHouse): Promise<void> {
  await clickhouse.run('CREATE TABLE IF NOT EXISTS migrations (version UInt32) ENGINE = MergeTree ORDER BY version');
  const [applied] = await clickhouse.rows<{ version: number }>('SELECT max(version) AS version FROM migrations');
  if ((applied?.version ?? 0) > MIGRATIONS.length) throw tooNew('The ClickHouse database');
  for (const [index, statements] of MIGRATIONS.entries()) {
    if (index < (applied?.version ?? 0)) continue;
    for (const statement of statements)
      await clickhouse.run(statement).catch((error: Error) => {
        if (!/MODIFY SETTING/.test(statement) || !/unknown setting/i.test(error.message)) throw error;
      });
    await clickhouse.insert('migrations', [{ version: index + 1 }]);
  }
}
