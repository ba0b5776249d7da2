import type { Commits } from '../sources/commits.ts';
import { Checkout } from '../sources/git.ts';
import { parseAddress } from '../sources/providers/address.ts';
import type { Address } from '../sources/providers/provider.ts';
import { sampleCommits } from '../store/clickhouse/jobs.ts';
import { reposNamed, setCheckout, setDefaultBranch } from '../store/postgres/repos.ts';
import type { Store } from '../store/store.ts';
import { Refusal } from './errors.ts';
import type { Connections } from './remote/connections.ts';

/** Suspects are worth calls, but not a wait. */
const LIMITS = { reserve: 0.2, patienceMs: 0 };
/** A server lives on while new commits come. */
const FRESH_MS = 2000;

export async function openCheckout(folder: string | undefined): Promise<Checkout | undefined> {
  const named = folder === undefined ? undefined : await Checkout.open(folder);
  if (folder !== undefined && !named) throw new Refusal(`${folder}: not a git checkout, or git is not installed.`);
  return named;
}

/**
 * Finds each repository's history: in the checkout named now, else the one named last, else the current folder. Where
 * that lacks the latest commit of a provider's repository, the provider is asked.
 */
export class Checkouts {
  readonly #store: Store;
  readonly #named: Checkout | undefined;
  readonly #byFolder = new Map<string, Promise<Checkout | undefined>>();
  readonly #found = new Map<string, { commits: Promise<Commits | undefined>; until: number }>();
  #connections: Connections | undefined;

  private constructor(store: Store, named: Checkout | undefined) {
    this.#store = store;
    this.#named = named;
  }

  static async open(store: Store, folder?: string): Promise<Checkouts> {
    return new Checkouts(store, await openCheckout(folder));
  }

  /** Ties the named checkout to those repositories whose given commit it has. */
  async remember(commits: Map<string, string>): Promise<void> {
    const named = this.#named;
    const sql = await this.#store.postgres();
    if (named) {
      const repos: string[] = [];
      for (const [repo, commit] of commits) if (commits.size === 1 || (await named.has(commit))) repos.push(repo);
      await setCheckout(sql, repos, named.root);
      const branch = await named.defaultBranch();
      const undecided = (await reposNamed(sql, repos)).filter((repo) => repo.defaultBranch === null);
      if (branch)
        await setDefaultBranch(
          sql,
          undecided.map(({ repo }) => repo),
          branch,
        );
    }
    this.#found.clear();
  }

  readonly checkoutOf = (repo: string): Promise<Commits | undefined> => {
    const known = this.#found.get(repo);
    if (known && known.until > Date.now()) return known.commits;
    const commits = this.#find(repo);
    this.#found.set(repo, { commits, until: Date.now() + FRESH_MS });
    return commits;
  };

  async #find(repo: string): Promise<Commits | undefined> {
    const [known] = await reposNamed(await this.#store.postgres(), [repo]);
    const folder = known?.checkout ?? '.';
    if (!this.#named && !this.#byFolder.has(folder)) this.#byFolder.set(folder, Checkout.open(folder));
    const local = this.#named ?? (await this.#byFolder.get(folder));
    if (!known?.source) return local;
    const [latest = ''] = await sampleCommits(this.#store.clickhouse, repo);
    if (await local?.has(latest)) return local;
    this.#connections ??= new (await import('./remote/connections.ts')).Connections(this.#store, LIMITS);
    const provider = await this.#connections.to(parseAddress(known.source) as Address).catch(() => undefined);
    return provider?.commits ?? local;
  }
}
