import { staleRepos } from '../store/postgres/repos.ts';
import type { Store } from '../store/store.ts';
import { loadHistories } from './history.ts';
import { type JudgeOptions, judgeWaitingJobs } from './judge.ts';
import { reassess } from './reassess.ts';

/** Does all the triage that stored jobs still call for, including what an interrupted run left undone. */
export async function settle(store: Store, options: Omit<JudgeOptions, 'histories'>): Promise<void> {
  const postgres = await store.postgres();
  const repos = await staleRepos(postgres);
  if (repos.length === 0) return;
  const histories = await loadHistories(
    store,
    repos.map((repo) => ({ repo, from: repo.staleSince ?? 0 })),
  );
  await judgeWaitingJobs(store, { ...options, histories });
  await reassess(postgres, repos, histories);
}
