import { Checkout } from '../../sources/git.ts';
import { addressOfRemote } from '../../sources/providers/address.ts';
import { Refusal } from '../errors.ts';
import type { RemoteSource } from './read.ts';

/** The repository and branch of the checkout in a folder. Nothing, if there is no checkout. */
export async function sourceHere(folder = '.'): Promise<RemoteSource | undefined> {
  const checkout = await Checkout.open(folder);
  if (!checkout) return undefined;
  const [address, other] = (await checkout.remotes()).flatMap((url) => addressOfRemote(url) ?? []);
  const forkOwner = other?.provider === 'github' ? other.repo.split('/')[0] : undefined;
  if (address) return { address, branch: await checkout.currentBranch(), forkOwner };
  throw new Refusal(
    'This checkout has no remote at GitHub or GitLab. For your own server, set GITHUB_API_URL or GITLAB_URL; ' +
      'or name a source, as in "culprit triage build.log".',
  );
}
