import type { Job } from '../store/job.ts';
import { locksOn } from '../store/postgres/locks.ts';
import { reposNamed, staleRepos } from '../store/postgres/repos.ts';
import type { Store } from '../store/store.ts';
import { loadHistories } from './history.ts';
import { type JudgeOptions, judgeWaitingJobs } from './judge.ts';
import { resolveLandedFixes } from './landing.ts';
import { reassess } from './reassess.ts';

/**
 * Does all the triage that stored jobs still call for, including what an interrupted run left undone. One process
 * judges a repository at a time, so jobs that fail together open one issue. It returns the jobs that it judged.
 */
export async function settle(store: Store, options: Omit<JudgeOptions, 'histories'>, only?: string[]): Promise<Job[]> {
  const postgres = await store.postgres();
  const names = (await staleRepos(postgres)).map(({ repo }) => repo).filter((repo) => only?.includes(repo) ?? true);
  if (names.length === 0) return [];
  return postgres.locked(locksOn('judge', names), async () => {
    const repos = (await reposNamed(postgres, names)).filter(({ staleSince }) => staleSince !== null);
    if (repos.length === 0) return [];
    const histories = await loadHistories(
      store,
      repos.map((repo) => ({ repo, from: repo.staleSince ?? 0 })),
    );
    await resolveLandedFixes(postgres, histories, options.checkoutOf);
    const judged = await judgeWaitingJobs(store, { ...options, histories });
    await reassess(postgres, repos, histories);
    return judged;
  });
}
