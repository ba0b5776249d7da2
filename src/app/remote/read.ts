import { Problem } from '../../sources/problem.ts';
import { sourceOf } from '../../sources/providers/address.ts';
import { type Address, ProviderError, type Run, type RunFilter } from '../../sources/providers/provider.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS } from '../../triage/history.ts';
import type { Connections } from './connections.ts';
import { type Focus, focusOf } from './focus.ts';
import { latestOfEach, Sync, type SyncOptions, withBaselines } from './sync.ts';

/** Of each workflow: enough to tell whether the default branch is broken too. */
const CONTEXT_RUNS = 4;
const CONTEXT_PAGES = 3;

export interface RemoteSource {
  address: Address;
  /** The branch that the user is on. */
  branch?: string | undefined;
  /** Whose fork it may have been pushed to. */
  forkOwner?: string | undefined;
}

export interface RemoteOptions extends SyncOptions {
  filter: Partial<RunFilter>;
  /** These are called as soon as there is something to show, while the rest is yet to be read. */
  onFocus(sync: Sync, focus: Focus): Promise<void>;
  onLatest(sync: Sync): Promise<void>;
}

/** What the default branch did before these runs, in the same workflows. Failing that, what it did later. */
async function contextOf({ provider }: Sync, runs: Run[]): Promise<Run[]> {
  const failed = new Set(
    runs.filter(({ outcome }) => outcome !== 'passed' && outcome !== 'skipped').map(({ workflow }) => workflow),
  );
  if (failed.size === 0) return [];
  const times = runs.map(({ time }) => time);
  const filter = { since: Math.min(...times) - 30 * DAY_MS, branch: provider.defaultBranch };
  const alike: Run[] = [];
  for (const until of [Math.max(...times), undefined]) {
    let pages = 0;
    for await (const page of provider.runs({ ...filter, until })) {
      alike.push(...page.filter(({ workflow }) => failed.has(workflow)));
      if (++pages === CONTEXT_PAGES || latestOfEach(alike, 1).length === failed.size) break;
    }
    if (alike.length > 0) break;
  }
  return withBaselines(latestOfEach(alike, CONTEXT_RUNS), alike);
}

/** Stores a source's jobs. If the provider fails on the way, that is reported, and what was stored stands. */
export async function readRemote(
  store: Store,
  connections: Connections,
  source: RemoteSource,
  options: RemoteOptions,
): Promise<{ sync: Sync | undefined; isWhole: boolean }> {
  const { address } = source;
  let sync: Sync | undefined;
  try {
    const opened = new Sync(store, await connections.to(address), options);
    sync = opened;
    const focus = await focusOf(sync.provider, source);
    if (focus) {
      await sync.take(focus.runs);
      await sync.take(await contextOf(sync, focus.runs));
      await options.onFocus(sync, focus);
    }
    if (!address.run && !address.pullRequest)
      await sync.backfill(options.filter, focus ? undefined : () => options.onLatest(opened));
    if (sync.miss) throw sync.miss;
    return { sync, isWhole: true };
  } catch (error) {
    if (!(error instanceof ProviderError)) throw error;
    const canGoOn = sync && (error.trouble === 'limit' || error.trouble === 'down');
    options.onProblem(
      new Problem(sourceOf(address), error.message + (canGoOn ? ' The same command goes on from here.' : '')),
    );
    return { sync, isWhole: false };
  }
}
