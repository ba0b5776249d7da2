import type { Commits } from '../sources/commits.ts';
import { unlessTroubled } from '../sources/providers/provider.ts';
import type { Job } from '../store/job.ts';
import type { Issue } from '../store/postgres/issues.ts';
import { type History, latestUntil, sameCommit } from './history.ts';

/** The first commit of the default branch on which one of the issue's jobs passed after its last failure. */
export function likelyFix(issue: Issue, history: History): string | undefined {
  const isProof = (job: Job): boolean =>
    job.time > issue.lastSeen &&
    job.status === 'passed' &&
    history.isOnDefault(job) &&
    issue.jobNames.includes(job.name);
  return history.jobs.find(isProof)?.commit || undefined;
}

/** Whether a job that shows a resolved issue ran on code that holds the fix. Git settles it where it can. */
export async function holdsFix(
  job: Job,
  issue: Issue,
  history: History,
  checkout: Commits | undefined,
): Promise<boolean> {
  const { fixCommit, failedUntil } = issue;
  if (fixCommit && checkout) {
    const answers = await Promise.all(
      [job.commit, job.base].filter(Boolean).map((commit) => checkout.holds(commit, fixCommit).catch(unlessTroubled)),
    );
    if (answers.includes(true)) return true;
    if (answers.length > 0 && !answers.includes(undefined)) return false;
  }
  if (fixCommit && sameCommit(job.commit, fixCommit)) return true;
  const until = failedUntil ?? issue.lastSeen;
  if (job.time <= until) return false;
  const isOldCode = latestUntil(history.onSameCode(job), until, () => true) !== undefined;
  // A branch that caught the issue from elsewhere keeps it until it is rebased.
  const isStaleBranch = !history.isOnDefault(job) && issue.branches.length > 1 && issue.branches.includes(job.branch);
  return !isOldCode && !isStaleBranch;
}
