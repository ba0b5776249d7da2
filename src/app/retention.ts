import { expireLogs } from '../store/clickhouse/jobs.ts';
import { oldestUnjudged } from '../store/postgres/ledger.ts';
import type { Store } from '../store/store.ts';
import { DAY_MS } from '../triage/history.ts';

/** Drops old lines and tests, and says of how many jobs. It goes by whole days, since each drop rewrites parts of a table. */
export async function applyRetention(store: Store, days: number | undefined): Promise<number> {
  if (days === undefined) return 0;
  const before = (Math.floor(Date.now() / DAY_MS) - days) * DAY_MS;
  return expireLogs(store.clickhouse, Math.min(before, (await oldestUnjudged(await store.postgres())) ?? before));
}
