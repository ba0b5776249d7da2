import { tooNew } from '../store-error.ts';
import { triage } from './migrations/001-triage.ts';
import { decisions } from './migrations/002-decisions.ts';
import { investigations } from './migrations/003-investigations.ts';
import { service } from './migrations/004-service.ts';
import { fixes } from './migrations/005-fixes.ts';
import { pages } from './migrations/006-pages.ts';
import { streams } from './migrations/007-streams.ts';
import type { Postgres } from './sql.ts';

/** Append only. */
export const MIGRATIONS: string[] = [triage, decisions, investigations, service, fixes, pages, streams];

export const MIGRATING = "SELECT pg_advisory_xact_lock(hashtext('culprit migrations'))";

export async function migratePostgres(postgres: Postgres): Promise<void> {
  await postgres.transaction(async (sql) => {
    await sql.script(`${MIGRATING};
      CREATE TABLE IF NOT EXISTS migrations (version integer PRIMARY KEY)`);
    const applied = await sql.query('SELECT version FROM migrations');
    if (applied.length > MIGRATIONS.length) throw tooNew('The Postgres database');
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < applied.length) continue;
      await sql.script(migration);
      await sql.query('INSERT INTO migrations VALUES ($1)', [index + 1]);
    }
  });
}
