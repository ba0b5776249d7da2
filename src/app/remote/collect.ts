import { pMapIterable } from 'p-map';
import type { JobInput } from '../../sources/job-input.ts';
import type { Problem } from '../../sources/problem.ts';
import { withoutLog } from '../../sources/providers/job-input.ts';
import { type Provider, ProviderError, type RemoteJob } from '../../sources/providers/provider.ts';
import { latestPassingLogs, withoutLogs } from '../../store/clickhouse/jobs.ts';
import { storedEntries } from '../../store/postgres/ledger.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS, groupBy, seriesOf } from '../../triage/history.ts';
import { Ingestion } from '../ingest.ts';

const DOWNLOADS_AT_ONCE = 6;
/** Passing logs that are kept of each job name, for each day on which it is read. */
const BASELINE_LOGS = 2;
/** Past this many failed downloads, the provider is taken to be down. */
const MAX_MISSES = 12;

export interface CollectOptions {
  /** Fetches the log of every job, where otherwise passing ones give only a baseline. */
  allLogs?: boolean | undefined;
  onProblem(problem: Problem): void;
}

export interface Collected {
  /** The jobs that could not be had, by id. Nothing of them is stored. */
  missed: Map<string, ProviderError>;
  lines: number;
}

async function worthALog({ clickhouse }: Store, repo: string, jobs: RemoteJob[]): Promise<Set<RemoteJob>> {
  const passes = jobs.filter(({ status }) => status === 'passed').sort((a, b) => b.time - a.time);
  const chosen = new Set(jobs.filter(({ status }) => status === 'failed'));
  const oldest = passes.at(-1);
  if (!oldest) return chosen;
  const logs = groupBy(await latestPassingLogs(clickhouse, repo, oldest.time - DAY_MS, BASELINE_LOGS), seriesOf);
  for (const job of passes) {
    const own = logs.get(seriesOf(job)) ?? [];
    if (own.filter(({ time }) => time > job.time - DAY_MS).length >= BASELINE_LOGS) continue;
    logs.set(seriesOf(job), [...own, job]);
    chosen.add(job);
  }
  return chosen;
}

const asMiss = (error: unknown): ProviderError => {
  if (error instanceof ProviderError) return error;
  throw error;
};

/** Stores those of a repository's jobs that are not stored yet. Calls are scarce, so most passes get no log. */
export async function collect(
  store: Store,
  provider: Provider,
  given: RemoteJob[],
  { allLogs, onProblem }: CollectOptions,
): Promise<Collected> {
  const known = new Set((await storedEntries(await store.postgres(), given)).map(({ id }) => id));
  const passes = given.filter(({ status }) => status === 'passed');
  const lackingLogs = new Set(allLogs ? await withoutLogs(store.clickhouse, passes) : []);
  const jobs = [...new Map(given.map((job) => [job.id, job])).values()].filter(
    ({ id }) => !known.has(id) || lackingLogs.has(id),
  );
  const withLog = allLogs ? new Set(jobs) : await worthALog(store, provider.repo, jobs);
  const missed = new Map<string, ProviderError>();
  let stop: ProviderError | undefined;
  const open = async (job: RemoteJob): Promise<[RemoteJob, JobInput | ProviderError]> => [
    job,
    withLog.has(job) ? (stop ?? (await provider.open(job).catch(asMiss))) : withoutLog(job),
  ];
  const { lines } = await Ingestion.of(store, { given: {}, onProblem }, async (ingestion) => {
    for await (const [job, input] of pMapIterable(jobs, open, { concurrency: DOWNLOADS_AT_ONCE })) {
      const miss =
        input instanceof ProviderError
          ? input
          : await ingestion.read(input, { isFinal: !lackingLogs.has(job.id) }).catch(asMiss);
      if (!miss) continue;
      missed.set(job.id, miss);
      if (miss.trouble === 'limit' || miss.trouble === 'setup' || missed.size >= MAX_MISSES) stop ??= miss;
    }
  });
  return { missed, lines };
}
