import type { BatchedJob, JobBatch } from './clickhouse/job-batch.ts';
import { purgeJobs } from './clickhouse/jobs.ts';
import { type JobKey, keyOf } from './job.ts';
import {
  beginStoring,
  finishStoring,
  forgetJobs,
  interruptedJobs,
  type LedgerEntry,
  markInterrupted,
  type Reading,
  storedEntries,
} from './postgres/ledger.ts';
import { locksOn } from './postgres/locks.ts';
import type { Store } from './store.ts';

/** One process saves at a time, so under this lock a job that is being stored was left by a kill. It is undone first. */
export async function whileNoneSaves<T>(store: Store, work: () => Promise<T>): Promise<T> {
  const postgres = await store.postgres();
  return postgres.locked(locksOn('store'), async () => {
    const interrupted = await interruptedJobs(postgres);
    if (interrupted.length > 0) {
      await store.clickhouse.stopInserts();
      await purgeJobs(store.clickhouse, interrupted);
      await forgetJobs(postgres, interrupted);
    }
    return work();
  });
}

/** Undoes any save that a kill interrupted, so that those jobs can be read again. */
export const undoInterruptedSaves = (store: Store): Promise<void> => whileNoneSaves(store, async () => {});

/** Takes stored jobs out of both engines. */
export async function removeJobs(store: Store, jobs: JobKey[]): Promise<void> {
  await markInterrupted(await store.postgres(), jobs);
  await undoInterruptedSaves(store);
}

const improves = ({ job, digest, faults }: BatchedJob & Reading, stored: LedgerEntry | undefined): boolean =>
  !stored || (stored.digest !== digest && faults <= stored.faults && (faults === 0 || job.log !== 'unreadable'));

/**
 * Puts jobs into both engines, unless they are there already. Postgres records the intent first and the success last,
 * so after a kill it knows which rows in ClickHouse are not to be trusted.
 */
export async function saveBatch(
  store: Store,
  batch: JobBatch,
  read: (BatchedJob & Reading & { isFinal?: boolean })[],
): Promise<void> {
  if (read.length === 0) return;
  const postgres = await store.postgres();
  await whileNoneSaves(store, async () => {
    const found = await storedEntries(
      postgres,
      read.map(({ job }) => job),
    );
    const stored = new Map(found.map((entry) => [keyOf(entry), entry]));
    const jobs = read.filter((each) =>
      each.isFinal ? !stored.has(keyOf(each.job)) : improves(each, stored.get(keyOf(each.job))),
    );
    if (jobs.length === 0) return;
    const replaced = jobs.flatMap(({ job }) => stored.get(keyOf(job)) ?? []);
    const entries = jobs.map(({ job, sizes, digest, faults }) => ({ ...job, sizes, digest, faults }));
    await postgres.transaction(async (sql) => {
      if (replaced.length > 0) await forgetJobs(sql, replaced);
      await beginStoring(sql, entries);
    });
    if (replaced.length > 0) await purgeJobs(store.clickhouse, replaced);
    await batch.insert(store.clickhouse, jobs);
    await finishStoring(postgres, entries);
  });
}
