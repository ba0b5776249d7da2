import { fingerprintOf } from '../logs/symptoms/symptom.ts';
import type { Commits } from '../sources/commits.ts';
import type { Commit } from '../sources/git.ts';
import { ignoring } from '../sources/providers/provider.ts';
import { dropFixes, type PendingFix, pendingFixes, saveFix } from '../store/postgres/fixes.ts';
import { listIssues, markResolved } from '../store/postgres/issues.ts';
import type { Sql } from '../store/postgres/sql.ts';
import type { History } from './history.ts';

/** Equal for a commit and its squashed or rebased copy. */
export const changeOf = ({ files }: Commit): string =>
  fingerprintOf(JSON.stringify(files.map(({ path, added, removed }) => [path, added, removed]).sort()));

async function landedAs(fix: PendingFix, tip: string, commits: Commits): Promise<string | null | undefined> {
  if (await commits.holds(tip, fix.commit)) return fix.commit;
  const since = await commits.between(fix.absentFrom, tip);
  return since && (since.findLast((commit) => changeOf(commit) === fix.change)?.hash ?? null);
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
