import { Checkout } from '../sources/git.ts';
import { reposNamed, reposWithCheckouts, setCheckout, setDefaultBranch } from '../store/postgres/repos.ts';
import type { Sql } from '../store/postgres/sql.ts';
import { Refusal } from './errors.ts';

/** Finds each repository's checkout: the one named now, else the one named last, else the current folder. */
export class Checkouts {
  readonly #named: Checkout | undefined;
  readonly #byFolder = new Map<string, Promise<Checkout | undefined>>();
  readonly #remembered = new Map<string, string>();

  private constructor(named: Checkout | undefined) {
    this.#named = named;
  }

  static async open(folder: string | undefined): Promise<Checkouts> {
    const named = folder === undefined ? undefined : await Checkout.open(folder);
    if (folder !== undefined && !named) throw new Refusal(`${folder}: not a git checkout, or git is not installed.`);
    return new Checkouts(named);
  }

  /** Ties the named checkout to those repositories whose given commit it has, and recalls the checkouts of all. */
  async remember(sql: Sql, commits: Map<string, string> = new Map()): Promise<void> {
    const named = this.#named;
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
    for (const { repo, checkout } of await reposWithCheckouts(sql)) this.#remembered.set(repo, checkout);
  }

  readonly checkoutOf = async (repo: string): Promise<Checkout | undefined> => {
    if (this.#named) return this.#named;
    const folder = this.#remembered.get(repo) ?? '.';
    if (!this.#byFolder.has(folder)) this.#byFolder.set(folder, Checkout.open(folder));
    return this.#byFolder.get(folder);
  };
}
