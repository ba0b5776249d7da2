import { pMapIterable } from 'p-map';
import type { Commits } from '../sources/commits.ts';
import { lineCount, linesIn, PAGE_LINES } from '../store/clickhouse/lines.ts';
import type { Job } from '../store/job.ts';
import { dropInvestigations } from '../store/postgres/investigations.ts';
import { type Issue, markRegressed, nextIssueId, saveIssues } from '../store/postgres/issues.ts';
import { waitingJobs } from '../store/postgres/ledger.ts';
import type { Sql } from '../store/postgres/sql.ts';
import { saveLastSeen, saveSymptoms } from '../store/postgres/symptoms.ts';
import { saveVerdicts } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { THREADS } from '../threads.ts';
import { baselineJobs, type Examined, examine } from './examine.ts';
import { Filings } from './filings.ts';
import type { History } from './history.ts';
import { type Known, lookUp } from './known.ts';
import { Matcher } from './match.ts';
import type { NearMatch } from './near/alike.ts';
import type { Consultant } from './near/consultant.ts';
import { holdsFix } from './regression.ts';

const BATCH_JOBS = 500;
/** Fewer lines are examined before threads could start. */
const THREADS_FROM_LINES = 100_000;

export interface JudgeOptions {
  histories: Map<string, History>;
  consultant?: Consultant;
  checkoutOf(repo: string): Promise<Commits | undefined>;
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

async function save(sql: Sql, { newIssues, filings, verdicts, regressed }: Matcher): Promise<void> {
  await saveIssues(sql, newIssues);
  await saveSymptoms(sql, filings.added);
  await saveLastSeen(sql, [...filings.lastSeen.values()]);
  await saveVerdicts(sql, verdicts);
  await markRegressed(sql, regressed);
  await dropInvestigations(sql, regressed);
}

/** Asks models about those of a job's symptoms that code can't match. No transaction is open meanwhile. */
async function consultOn(store: Store, consultant: Consultant, entry: Examined): Promise<Map<string, NearMatch>> {
  if (!('symptoms' in entry)) return new Map();
  const { job, symptoms } = entry;
  const filings = new Filings(await lookUp(await store.postgres(), [entry]));
  return consultant.consult(
    store,
    job,
    symptoms.filter((symptom) => !filings.of(job, symptom) && !filings.alike(job, symptom)),
  );
}

/** Gives a verdict to every stored job that lacks one, and returns those jobs. Each batch is saved whole or not at all. */
export async function judgeWaitingJobs(
  store: Store,
  { histories, checkoutOf, consultant, onProgress }: JudgeOptions,
): Promise<Job[]> {
  const postgres = await store.postgres();
  const historyOf = (job: Job): History => histories.get(job.repo) as History;
  const waiting = (await waitingJobs(postgres)).flatMap(({ repo, id }) => histories.get(repo)?.job(id) ?? []);
  const fixes = new Map<string, boolean>();
  const isFixedIn = async (job: Job, issue: Issue): Promise<boolean> => {
    const key = `${issue.id} ${job.id}`;
    if (!fixes.has(key)) fixes.set(key, await holdsFix(job, issue, historyOf(job), await checkoutOf(job.repo)));
    return fixes.get(key) as boolean;
  };
  let done = 0;
  const onThreads = linesIn(waiting) >= THREADS_FROM_LINES;
  const batches = pMapIterable(
    batchesOf(waiting, historyOf),
    (batch) => examine(store.clickhouse, batch, historyOf, { onThreads }),
    // One more than the threads, so that ClickHouse reads the next batch meanwhile.
    { concurrency: onThreads ? THREADS + 1 : 1 },
  );
  for await (const examined of batches) {
    // A model searches what is saved, so with one, each job is saved before the next is judged.
    for (const group of consultant?.canAnswer ? examined.map((entry) => [entry]) : [examined]) {
      const byModels =
        consultant?.canAnswer && group.length === 1
          ? await consultOn(store, consultant, group[0] as Examined)
          : new Map<string, NearMatch>();
      const known = await lookUp(
        postgres,
        group,
        [...byModels.values()].map(({ original }) => original.issue),
      );
      const match = async (facts: Known, nextIssue: number): Promise<Matcher> => {
        const matcher = new Matcher(facts, nextIssue, isFixedIn);
        for (const entry of group) await matcher.judge(entry, byModels);
        return matcher;
      };
      // A trial run asks git or the provider about fixes now, so that no transaction waits for them.
      if (known.resolved.length > 0) await match(structuredClone(known), Number.MAX_SAFE_INTEGER / 2);
      await postgres.transaction(async (sql) => save(sql, await match(known, await nextIssueId(sql))));
      done += group.length;
      onProgress?.(done, waiting.length);
    }
  }
  return waiting;
}
