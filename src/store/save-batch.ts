import type { BatchedJob, JobBatch } from './clickhouse/job-batch.ts';
import { purgeJobs } from './clickhouse/jobs.ts';
import type { JobKey } from './job.ts';
import { beginStoring, finishStoring, forgetJobs, interruptedJobs, type Reading } from './postgres/ledger.ts';
import type { Store } from './store.ts';

/** Undoes any save that a kill interrupted, so that those jobs can be read again. */
export async function undoInterruptedSaves(store: Store): Promise<void> {
  const postgres = await store.postgres();
  const interrupted = await interruptedJobs(postgres);
  if (interrupted.length === 0) return;
  await purgeJobs(store.clickhouse, interrupted);
  await forgetJobs(postgres, interrupted);
}

/**
 * Puts jobs into both engines. Postgres records the intent first and the success last, so after a kill it knows which
 * rows in ClickHouse are not to be trusted. `replaced` are those of the jobs that are stored already.
 */
export async function saveBatch(
  store: Store,
  batch: JobBatch,
  jobs: (BatchedJob & Reading)[],
  replaced: JobKey[],
): Promise<void> {
  if (jobs.length === 0) return;
  const postgres = await store.postgres();
  const entries = jobs.map(({ job, sizes, digest, faults }) => ({ ...job, sizes, digest, faults }));
  await postgres.transaction(async (sql) => {
    if (replaced.length > 0) await forgetJobs(sql, replaced);
    await beginStoring(sql, entries);
  });
  if (replaced.length > 0) await purgeJobs(store.clickhouse, replaced);
  await batch.insert(store.clickhouse, jobs);
  await finishStoring(postgres, entries);
}
