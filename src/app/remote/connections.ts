import { sourceOf } from '../../sources/providers/address.ts';
import { connect } from '../../sources/providers/connect.ts';
import type { Address, ConnectOptions, Provider } from '../../sources/providers/provider.ts';
import { setDefaultBranch } from '../../store/postgres/repos.ts';
import { claimSource } from '../../store/postgres/syncing.ts';
import type { Store } from '../../store/store.ts';

/** After this, a repository is asked again for its name and default branch. */
const FRESH_MS = 3_600_000;

/** A mirror has jobs and requests of its own, whose numbers must not be taken for the original's. */
function asMirror(provider: Provider): Provider {
  const repo = `${provider.name}:${provider.repo}`;
  return {
    ...provider,
    repo,
    jobsOf: async (run) => (await provider.jobsOf(run)).map((job) => ({ ...job, repo })),
    complete: async (job) => ({ ...(await provider.complete(job)), repo }),
  };
}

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
    const named = await connect(address, this.#options);
    const sql = await this.#store.postgres();
    const claim = ({ repo, name }: Provider): Promise<boolean> =>
      claimSource(sql, repo, name, sourceOf({ ...address, repo: named.repo }));
    const provider = (await claim(named)) ? named : asMirror(named);
    if (provider !== named) await claim(provider);
    if (!provider.isDefaultGuessed) await setDefaultBranch(sql, [provider.repo], provider.defaultBranch);
    return provider;
  }
}
