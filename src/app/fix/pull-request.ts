import type { Change } from '../../fix/fix.ts';
import { fixingGit } from '../../fix/git/git.ts';
import { addressOfRemote, parseAddress } from '../../sources/providers/address.ts';
import { connect } from '../../sources/providers/connect.ts';
import type { Provider } from '../../sources/providers/provider.ts';
import { code, fenced } from '../answers/inert.ts';
import { Refusal } from '../errors.ts';
import type { OpenCase } from './case.ts';

const LIMITS = { reserve: 0, patienceMs: 90_000 };
const [EVIDENCE_LINES, LINE_CHARS, PROSE_CHARS] = [12, 200, 800];

export interface Destination {
  provider: Provider;
  remote: string;
}

/** Runs before the work, so that a missing remote or a bad token wastes none. */
export async function destinationOf({ checkout, source, issue }: OpenCase): Promise<Destination> {
  const git = fixingGit(checkout.root);
  const remotes = [];
  for (const name of (await git('remote')).split('\n').filter(Boolean))
    remotes.push({ name, address: addressOfRemote((await git.maybe('config', '--get', `remote.${name}.url`)) ?? '') });
  const remote =
    remotes.find(({ address }) => address?.repo.toLowerCase() === issue.repo.toLowerCase()) ??
    remotes.find(({ name }) => name === 'origin');
  const address = (source && parseAddress(source)) || remote?.address;
  if (!remote || !address)
    throw new Refusal(`--pr needs a remote of ${issue.repo} at GitHub or GitLab, and the checkout has none.`);
  return { provider: await connect(address, LIMITS), remote: remote.name };
}

function bodyOf({ issue, finding }: OpenCase, { account }: Change, proof: string): string {
  const evidence = finding.evidence.slice(0, EVIDENCE_LINES).map(({ n, text }) => ({ gutter: `${n || ''} `, text }));
  return [
    `CI fails with ${code(issue.title, LINE_CHARS)}. It is Culprit's issue ${issue.id}, and its blame is ${finding.blame}.`,
    ...(evidence.length > 0 ? [fenced(evidence, LINE_CHARS)] : []),
    [
      `- Cause: ${code(finding.cause, PROSE_CHARS)}`,
      ...(finding.onset ? [`- Since: ${finding.onset.time}`] : []),
      `- Change: ${code(account, PROSE_CHARS)}`,
      `- Proof: ${code(proof, PROSE_CHARS)}`,
    ].join('\n'),
  ].join('\n\n');
}

/** Pushes the new branch, never by force, and opens a draft unless it has one. Gives its URL. */
export async function openDraft(
  { provider, remote }: Destination,
  subject: OpenCase,
  change: Change,
  proof: string,
): Promise<string> {
  const { branch, commit, start } = change;
  if (!start.branch || start.isForeign)
    throw new Refusal(
      `The fix is on ${branch}. It is for code that is on no branch of ${provider.repo}, so no request was opened.`,
    );
  const git = fixingGit(subject.checkout.root);
  const known = subject.job.commit ? [start.failedOn] : [];
  if (await git('rev-list', '--max-count=1', start.commit, '--not', '--remotes', ...known))
    throw new Refusal(
      `The fix is on ${branch}, above commits of ${start.branch} that are not pushed. Push or fetch, and run this again.`,
    );
  await git('push', '--quiet', '--no-follow-tags', '--', remote, `${commit}:refs/heads/${branch}`);
  return provider.openDraft({
    branch,
    into: start.branch,
    title: change.subject,
    body: bodyOf(subject, change, proof),
  });
}
