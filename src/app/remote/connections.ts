import { sourceOf } from '../../sources/providers/address.ts';
import { connect } from '../../sources/providers/connect.ts';
import type { Address, ConnectOptions, Provider } from '../../sources/providers/provider.ts';
import { setDefaultBranch } from '../../store/postgres/repos.ts';
import { setSource } from '../../store/postgres/syncing.ts';
import type { Store } from '../../store/store.ts';

/** After this, a repository is asked again for its name and default branch. */
const FRESH_MS = 3_600_000;

/** A connection for each repository. The store learns where that repository's jobs come from. */
export class Connections {
  readonly #store: Store;
  readonly #options: ConnectOptions;
  readonly #open = new Map<string, { provider: Promise<Provider>; until: number }>();

  constructor(store: Store, options: ConnectOptions) {
    this.#store = store;
    this.#options = options;
  }

  to(address: Address): Promise<Provider> {
    const source = sourceOf(address);
    const known = this.#open.get(source);
    if (known && known.until > Date.now()) return known.provider;
    const provider = this.#connect(address);
    this.#open.set(source, { provider, until: Date.now() + FRESH_MS });
    provider.catch(() => this.#open.delete(source));
    return provider;
  }

  async #connect(address: Address): Promise<Provider> {
    const provider = await connect(address, this.#options);
    const sql = await this.#store.postgres();
    await setSource(sql, provider.repo, sourceOf({ ...address, repo: provider.repo }));
    await setDefaultBranch(sql, [provider.repo], provider.defaultBranch);
    return provider;
  }
}
