import type { ClickHouse } from './clickhouse/engine.ts';
import type { Sql } from './postgres/sql.ts';
import { StoreError } from './store-error.ts';

/** Postgres is the ledger of what ClickHouse holds. Beside any other, jobs would be doubled or missing. */
export async function pair(postgres: Sql, clickhouse: ClickHouse): Promise<void> {
  const [own] = await postgres.query<{ id: string; is_paired: boolean }>('SELECT * FROM pairing');
  const [other] = await clickhouse.rows<{ id: string }>('SELECT id FROM pairing');
  if (!own || (other ? other.id !== own.id : own.is_paired)) {
    throw new StoreError(
      'Postgres and ClickHouse hold different histories. Set CULPRIT_POSTGRES_URL and CULPRIT_CLICKHOUSE_URL as they ' +
        'were, or start with both empty. "culprit move" puts a data folder onto servers.',
    );
  }
  if (!other) await clickhouse.insert('pairing', [{ id: own.id }]);
  if (!own.is_paired) await postgres.query('UPDATE pairing SET is_paired = true');
}
