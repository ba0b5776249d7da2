import { setImmediate } from 'node:timers/promises';
import type { Checkout } from '../sources/git.ts';
import { lineCount, PAGE_LINES } from '../store/clickhouse/lines.ts';
import type { Job } from '../store/job.ts';
import { markRegressed, nextIssueId, resolvedByPeople, saveIssues } from '../store/postgres/issues.ts';
import { waitingJobs } from '../store/postgres/ledger.ts';
import type { Sql } from '../store/postgres/sql.ts';
import { knownSymptoms, saveSymptoms } from '../store/postgres/symptoms.ts';
import { firstJobsWith, saveVerdicts } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { baselineJobs, type Examined, fetchForExamining } from './examine.ts';
import type { History } from './history.ts';
import { type Known, Matcher, signatureOf } from './match.ts';
import { holdsFix } from './regression.ts';

const BATCH_JOBS = 500;

export interface JudgeOptions {
  histories: Map<string, History>;
  checkoutOf(repo: string): Promise<Checkout | undefined>;
  onProgress?: (done: number, total: number) => void;
}

function* batchesOf(jobs: Job[], historyOf: (job: Job) => History): Generator<Job[]> {
  let batch: Job[] = [];
  let read = new Set<Job>();
  let lines = 0;
  for (const job of jobs) {
    batch.push(job);
    for (const needed of [job, ...baselineJobs(job, historyOf(job))]) {
      if (!read.has(needed)) lines += lineCount(needed);
      read.add(needed);
    }
    if (lines < PAGE_LINES / 2 && batch.length < BATCH_JOBS) continue;
    yield batch;
    [batch, read, lines] = [[], new Set(), 0];
  }
  if (batch.length > 0) yield batch;
}

async function lookUp(sql: Sql, examined: Examined[]): Promise<Known> {
  const nextIssue = await nextIssueId(sql);
  const failures = examined.flatMap((entry) =>
    'symptoms' in entry ? [{ repo: entry.job.repo, symptoms: entry.symptoms }] : [],
  );
  const wanted = failures.flatMap(({ repo, symptoms }) => symptoms.map(({ fingerprint }) => ({ repo, fingerprint })));
  const symptoms = await knownSymptoms(sql, wanted);
  const firstJobs = await firstJobsWith(
    sql,
    failures.map(({ repo, symptoms }) => ({ repo, signature: signatureOf(symptoms) })),
  );
  const resolved = await resolvedByPeople(
    sql,
    symptoms.map((symptom) => symptom.issue),
  );
  return { symptoms, firstJobs, resolved, nextIssue };
}

/** Gives a verdict to every stored job that lacks one. Each batch is saved whole or not at all. */
export async function judgeWaitingJobs(
  store: Store,
  { histories, checkoutOf, onProgress }: JudgeOptions,
): Promise<void> {
  const postgres = await store.postgres();
  const historyOf = (job: Job): History => histories.get(job.repo) as History;
  const waiting = (await waitingJobs(postgres)).flatMap(({ repo, id }) => histories.get(repo)?.job(id) ?? []);
  let done = 0;
  const batches = [...batchesOf(waiting, historyOf)];
  const fetch = (batch: Job[] = []): Promise<() => Examined[]> => fetchForExamining(store.clickhouse, batch, historyOf);
  let fetched = fetch(batches[0]);
  for (const [index, batch] of batches.entries()) {
    const examine = await fetched;
    // ClickHouse reads the next batch on the other core. Its failure is thrown when that batch is awaited.
    fetched = fetch(batches[index + 1]);
    fetched.catch(() => undefined);
    await setImmediate();
    const examined = examine();
    await postgres.transaction(async (sql) => {
      const known = await lookUp(sql, examined);
      const matcher = new Matcher(known, async (job, issue) =>
        holdsFix(job, issue, historyOf(job), await checkoutOf(job.repo)),
      );
      for (const entry of examined) await matcher.judge(entry);
      await saveIssues(sql, matcher.newIssues);
      await saveSymptoms(sql, matcher.newSymptoms);
      await saveVerdicts(sql, matcher.verdicts);
      await markRegressed(sql, matcher.regressed);
    });
    done += batch.length;
    onProgress?.(done, waiting.length);
  }
}
