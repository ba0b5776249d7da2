import { type Scope, scopeOf } from '../investigate/tools/scope.ts';
import { repoNames } from '../store/postgres/repos.ts';
import type { Store } from '../store/store.ts';
import { Checkouts } from './checkouts.ts';
import { Refusal } from './errors.ts';

/** The repository that was named, or else the only one. */
export async function chooseRepo(store: Store, named: string | undefined): Promise<string> {
  const repos = await repoNames(await store.postgres());
  const [only, another] = repos.filter((repo) => named === undefined || repo === named);
  if (only !== undefined && another === undefined) return only;
  throw new Refusal(
    repos.length === 0
      ? 'No job is stored yet. "culprit triage" stores some.'
      : `Name one "repo" of: ${repos.join(', ')}`,
  );
}

export async function openScope(store: Store, named: string | undefined, checkout: string | undefined): Promise<Scope> {
  const repo = await chooseRepo(store, named);
  const checkouts = await Checkouts.open(store, checkout);
  return scopeOf(store, repo, await checkouts.checkoutOf(repo));
}
