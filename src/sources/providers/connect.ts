import { isRepoName } from './address.ts';
import { type Address, type ConnectOptions, type Provider, ProviderError } from './provider.ts';

/** Finds the server and the credentials, and asks for the repository. Only the client that is needed gets loaded. */
export async function connect(address: Address, options: ConnectOptions): Promise<Provider> {
  if (!isRepoName(address.provider, address.repo)) throw new ProviderError('setup', 'That is no name of a repository.');
  return address.provider === 'github'
    ? (await import('./github/github.ts')).connectGitHub(address, options)
    : (await import('./gitlab/gitlab.ts')).connectGitLab(address, options);
}
