import { commitAt, type Git, holds } from '../../git.ts';
import { shortCommit } from '../../triage/history.ts';
import { type Case, Stop } from '../case.ts';
import { isShallow } from './git.ts';

/** The code that a fix is made on. */
export interface Start {
  commit: string;
  /** The branch that the fix is for, if that is known. */
  branch: string | undefined;
  isDefault: boolean;
  /** It came from someone who may not write to the repository. */
  isForeign: boolean;
  /** Where the job failed. */
  failedOn: string;
}

const fetchAdvice = async (git: Git): Promise<string> =>
  (await isShallow(git)) ? 'git fetch --unshallow' : 'git fetch';

/** Where the repository's own branches are kept. A remote beside these may be anyone's fork. */
async function ownRemotes(git: Git): Promise<string[]> {
  const remotes = (await git('remote')).split('\n').filter(Boolean);
  return (remotes.length === 1 ? remotes : ['upstream', 'origin']).map((name) => `refs/remotes/${name}`);
}

/** Only a request can bring a stranger's code, and a commit that is on one of our own branches was pushed by us. */
async function isOurs(git: Git, commit: string, branch: string): Promise<boolean> {
  const remotes = await ownRemotes(git);
  const holder = (...refs: string[]): Promise<string> => git('for-each-ref', '--count=1', ...refs);
  // Anyone's request can be checked out as a local branch, so that counts only where nothing was ever fetched.
  const homes = (await holder('refs/remotes')) ? remotes : ['refs/heads'];
  const named = branch ? homes.map((home) => `${home}/${branch}`) : [];
  return Boolean(await holder(`--contains=${commit}`, ...remotes.map((remote) => `${remote}/*`), ...named));
}

/** What is pushed comes first, since a local branch may hold work that is not meant to go out. */
async function tipOf(git: Git, branch: string, failedOn: string | undefined): Promise<string | undefined> {
  for (const prefix of [...(await ownRemotes(git)), 'refs/heads']) {
    const tip = await commitAt(git, `${prefix}/${branch}`);
    if (tip && (!failedOn || (await holds(git, tip, failedOn)))) return tip;
  }
  return undefined;
}

/** The tip of the branch that failed, or else the commit itself. A job that names neither is taken to be about HEAD. */
export async function startOf(git: Git, { job, defaultBranch, issue }: Case): Promise<Start> {
  const current = await git.maybe('symbolic-ref', '--quiet', '--short', 'HEAD');
  const likely = job.branch || (job.pullRequest ? undefined : current);
  const failedOn = job.commit ? await commitAt(git, job.commit) : undefined;
  if (job.commit && !failedOn) {
    const advice = job.pullRequest ? `Fetch pull request ${job.pullRequest}` : `Run "${await fetchAdvice(git)}"`;
    throw new Stop(
      `The checkout lacks commit ${shortCommit(job.commit)} of ${issue.repo}, on which the job failed. ${advice}, or name another with --checkout.`,
    );
  }
  const tip = likely && (await tipOf(git, likely, failedOn));
  const branch = job.branch || (tip ? likely : undefined);
  const commit = tip || failedOn || (job.branch ? undefined : await commitAt(git, 'HEAD'));
  if (!commit)
    throw new Stop(
      `The checkout has no ${job.branch ? `branch ${job.branch}` : 'commit'}. Fetch it, or name another with --checkout.`,
    );
  const isDefault =
    !job.pullRequest &&
    branch !== undefined &&
    (defaultBranch ? branch === defaultBranch : /^(?:main|master|trunk)$/.test(branch));
  const isForeign = job.branch.includes(':') || (job.pullRequest > 0 && !(await isOurs(git, commit, job.branch)));
  return { commit, branch, isDefault, isForeign, failedOn: failedOn ?? commit };
}
