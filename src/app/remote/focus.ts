import { isLastStageOf } from '../../sources/ci-variables.ts';
import { ignoring, type Provider, type PullRequest, type Run } from '../../sources/providers/provider.ts';
import { latestRuns } from '../../store/clickhouse/jobs.ts';
import type { Job } from '../../store/job.ts';
import type { Store } from '../../store/store.ts';
import { groupBy, LOOK_BACK_MS } from '../../triage/history.ts';
import { jobsAt, redAmong, type WhyRed } from '../why-red.ts';
import type { RemoteSource } from './read.ts';
import { latestOfEach, type Sync } from './sync.ts';

const BRANCH_RUNS = 2;

/** The run, request or branch that the user is asking about, with the runs that stand for it now. */
export interface Focus {
  name: string;
  runs: Run[];
  request?: PullRequest;
  branch?: string;
}

export async function focusOnRequest(provider: Provider, request: PullRequest): Promise<Focus> {
  return { name: `Pull request ${request.number}`, request, runs: await provider.runsOn(request) };
}

export async function focusOf(provider: Provider, source: RemoteSource): Promise<Focus | undefined> {
  const { address, branch, forkOwner } = source;
  if (address.run) {
    const run = await provider.run(address.run);
    return { name: `Run ${run.id}`, runs: [run] };
  }
  if (address.pullRequest) return focusOnRequest(provider, await provider.pullRequest(address.pullRequest));
  if (!branch) return undefined;
  const heads = branch === provider.defaultBranch ? [] : forkOwner ? [`${forkOwner}:${branch}`, branch] : [branch];
  for (const head of heads) {
    const request = await provider.pullRequestFrom(head).catch(ignoring('setup', 'gone'));
    if (request) return focusOnRequest(provider, request);
  }
  const name = `Branch ${branch}`;
  for await (const page of provider.runs({ since: Date.now() - LOOK_BACK_MS, branch }))
    return { name, branch, runs: latestOfEach(page, BRANCH_RUNS) };
  return { name, branch, runs: [] };
}

async function jobsIn(store: Store, repo: string, { runs, request, branch }: Focus): Promise<Job[]> {
  if (branch) return jobsAt(store, { repo, branch });
  const ids = (group: Run[]): string[] => group.map(({ id }) => id);
  // A push and its request run the same jobs on different code, so neither replaces the other.
  const byEvent = [...groupBy(runs, ({ event }) => event ?? '').values()];
  const jobs = await Promise.all(byEvent.map((group) => latestRuns(store.clickhouse, { repo, runs: ids(group) })));
  const stored = request ? await jobsAt(store, { repo, pullRequest: request.number }) : [];
  const uploaded = stored.filter(({ run, commit }) => commit === request?.commit && !ids(runs).includes(run));
  return [...jobs.flat(), ...uploaded];
}

/** What is failing there, once `sync` has taken its runs and they are judged. */
export async function redIn(store: Store, sync: Sync, focus: Focus): Promise<WhyRed> {
  return redAmong(store, await jobsIn(store, sync.provider.repo, focus), {
    unread: focus.runs.some(({ id }) => sync.unread.has(id)),
    running: focus.runs.some(({ id, outcome }) => outcome === 'running' && !isLastStageOf(id)),
  });
}
