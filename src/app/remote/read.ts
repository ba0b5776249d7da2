import { Problem } from '../../sources/problem.ts';
import { sourceOf } from '../../sources/providers/address.ts';
import {
  type Address,
  ignoring,
  ProviderError,
  type PullRequest,
  type Run,
  type RunFilter,
} from '../../sources/providers/provider.ts';
import type { Place } from '../../store/clickhouse/jobs.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS, groupBy, LOOK_BACK_MS } from '../../triage/history.ts';
import type { Connections } from './connections.ts';
import { latestOfEach, Sync, type SyncOptions, withBaselines } from './sync.ts';

/** Of each workflow: enough to tell whether the default branch is broken too. */
const CONTEXT_RUNS = 4;
const BRANCH_RUNS = 2;

export interface RemoteSource {
  address: Address;
  /** The branch that the user is on. */
  branch?: string | undefined;
  /** Whose fork it may have been pushed to. */
  forkOwner?: string | undefined;
}

/** The run, request or branch that the user is asking about. */
export interface Focus extends Place {
  name: string;
  isRunning: boolean;
}

export interface RemoteOptions extends SyncOptions {
  filter: Partial<RunFilter>;
  /** These are called as soon as there is something to show, while the rest is yet to be read. */
  onFocus(sync: Sync, focus: Focus): Promise<void>;
  onLatest(sync: Sync): Promise<void>;
}

async function firstPage(pages: AsyncIterable<Run[]>): Promise<Run[]> {
  for await (const page of pages) return page;
  return [];
}

async function focusOf(
  { provider }: Sync,
  { address, branch, forkOwner }: RemoteSource,
): Promise<[Focus, Run[]] | undefined> {
  const found = (name: string, place: Omit<Place, 'repo'>, runs: Run[]): [Focus, Run[]] => [
    { ...place, repo: provider.repo, name, isRunning: runs.some(({ outcome }) => outcome === 'running') },
    runs,
  ];
  if (address.run) {
    const run = await provider.run(address.run);
    return found(`Run ${run.id}`, { run: run.id }, [run]);
  }
  const from = (name: string): Promise<PullRequest | undefined> =>
    provider.pullRequestFrom(name).catch(ignoring('setup', 'gone'));
  const request = address.pullRequest
    ? await provider.pullRequest(address.pullRequest)
    : branch &&
      branch !== provider.defaultBranch &&
      ((forkOwner && (await from(`${forkOwner}:${branch}`))) || (await from(branch)));
  if (request)
    return found(`Pull request ${request.number}`, { pullRequest: request.number }, await provider.runsOn(request));
  if (!branch) return undefined;
  const runs = await firstPage(provider.runs({ since: Date.now() - LOOK_BACK_MS, branch }));
  return found(`Branch ${branch}`, { branch }, latestOfEach(runs, BRANCH_RUNS));
}

/** What the default branch did around these runs, in the same workflows. */
async function contextOf({ provider }: Sync, runs: Run[]): Promise<Run[]> {
  const failed = groupBy(
    runs.filter(({ outcome }) => outcome !== 'passed' && outcome !== 'skipped'),
    ({ workflow }) => workflow,
  );
  if (failed.size === 0) return [];
  const times = runs.map(({ time }) => time);
  const page = await firstPage(
    provider.runs({ since: Math.min(...times) - 30 * DAY_MS, branch: provider.defaultBranch }),
  );
  const alike = page.filter(({ workflow }) => failed.has(workflow));
  const before = alike.filter(({ time }) => time <= Math.max(...times));
  return withBaselines(latestOfEach(before.length > 0 ? before : alike, CONTEXT_RUNS), alike);
}

/** Stores a source's jobs. If the provider fails on the way, that is reported, and what was stored stands. */
export async function readRemote(
  store: Store,
  connections: Connections,
  source: RemoteSource,
  options: RemoteOptions,
): Promise<Sync | undefined> {
  const { address } = source;
  let sync: Sync | undefined;
  try {
    const opened = new Sync(store, await connections.to(address), options);
    sync = opened;
    const [focus, runs = []] = (await focusOf(sync, source)) ?? [];
    if (focus) {
      await sync.take(runs);
      await sync.take(await contextOf(sync, runs));
      await options.onFocus(sync, focus);
    }
    if (!address.run && !address.pullRequest)
      await sync.backfill(options.filter, focus ? undefined : () => options.onLatest(opened));
    if (sync.miss) throw sync.miss;
  } catch (error) {
    if (!(error instanceof ProviderError)) throw error;
    const canGoOn = sync && (error.trouble === 'limit' || error.trouble === 'down');
    options.onProblem(
      new Problem(sourceOf(address), error.message + (canGoOn ? ' The same command goes on from here.' : '')),
    );
  }
  return sync;
}
