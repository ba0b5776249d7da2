import { fingerprintOf } from '../logs/symptoms/symptom.ts';
import type { Commits } from '../sources/commits.ts';
import type { Commit } from '../sources/git.ts';
import { ignoring } from '../sources/providers/provider.ts';
import { dropFixes, type PendingFix, pendingFixes, saveFix } from '../store/postgres/fixes.ts';
import { listIssues, markResolved } from '../store/postgres/issues.ts';
import type { Sql } from '../store/postgres/sql.ts';
import type { History } from './history.ts';

/** A mark for each file. A squashed or rebased copy of a commit has all of them, and may have more. */
export const changeOf = ({ files }: Commit): string =>
  files.map(({ path, added, removed }) => fingerprintOf(JSON.stringify([path, added, removed]))).join(' ');

const isCopy = (change: string, fix: PendingFix): boolean =>
  fix.change.split(' ').every((mark) => change.includes(mark));

async function landedAs(fix: PendingFix, tip: string, commits: Commits): Promise<string | null | undefined> {
  if (await commits.holds(tip, fix.commit)) return fix.commit;
  const since = await commits.between(fix.absentFrom, tip);
  return since && (since.findLast((commit) => isCopy(changeOf(commit), fix))?.hash ?? null);
}

/** Resolves each issue whose fix CI has now run on the default branch. It comes before judging, so a return is a regression. */
export async function resolveLandedFixes(
  sql: Sql,
  histories: Map<string, History>,
  commitsOf: (repo: string) => Promise<Commits | undefined>,
): Promise<void> {
  for (const fix of await pendingFixes(sql)) {
    const history = histories.get(fix.repo);
    const tip = history?.jobs.findLast((job) => history.isOnDefault(job) && job.commit)?.commit;
    const commits = tip && tip !== fix.absentFrom && (await commitsOf(fix.repo));
    if (!commits) continue;
    const landed = await landedAs(fix, tip, commits).catch(ignoring('down', 'limit', 'setup', 'gone'));
    if (landed === null) await saveFix(sql, { ...fix, absentFrom: tip });
    const [issue] = landed ? await listIssues(sql, [fix.issue]) : [];
    if (!issue || !landed) continue;
    await markResolved(sql, issue, landed);
    await dropFixes(sql, issue.id);
  }
}
