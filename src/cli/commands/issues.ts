import { allIssues, showIssue } from '../../app/issues.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { Issue } from '../../store/postgres/issues.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines } from '../output.ts';
import { renderIssueList } from '../render/issue-list.ts';
import { dim, nextStep } from '../render/style.ts';

import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

const iso = (time: number): string => new Date(time).toISOString();

function issueJson({ id, title, state, jobs, failedUntil: _, firstSeen, lastSeen, ...rest }: Issue): object {
  return { id, title, state, jobs, ...rest, firstSeen: iso(firstSeen), lastSeen: iso(lastSeen) };
}

export function printIssues(issues: Issue[], flags: GlobalFlags): Promise<void> {
  return flags.json ? printJson(issues.map(issueJson)) : printLines(renderIssueList(issues));
}

export async function list(flags: GlobalFlags & { all?: boolean; repo?: string }): Promise<void> {
  const all = await withStore(flags, 'issues', allIssues);
  const issues = all.filter((issue) => !flags.repo || issue.repo === flags.repo);
  if (flags.json) return printIssues(issues, flags);
  const suggest = suggester(flags);
  if (all.length === 0) return printLines([`No issues yet. ${nextStep(suggest('triage', 'LOG'))}`]);
  if (issues.length === 0) {
    const repos = [...new Set(all.map(({ repo }) => repo))].sort().join(', ');
    const { hang } = await import('../render/wrap.ts');
    return printLines(hang('', safeText(`No issues in ${flags.repo}. These have some: ${repos}`)));
  }
  const listed = issues.filter((issue) => flags.all || (issue.state === 'open' && issue.pullRequest === null));
  const resolved = issues.filter((issue) => issue.state === 'resolved').length;
  const authors = issues.length - listed.length - resolved;
  const others = [resolved > 0 && `${resolved} resolved`, authors > 0 && `${authors} on a single pull request`].filter(
    Boolean,
  );
  await printLines([
    ...(listed.length > 0 ? renderIssueList(listed) : ['No open issues.']),
    ...(listed.length < issues.length
      ? ['', dim(`Not listed: ${others.join(', ')}`), nextStep(suggest('issues', '--all'))]
      : []),
  ]);
}

export async function show(id: number, flags: GlobalFlags): Promise<void> {
  const detail = await withStore(flags, 'issues show', (store) => showIssue(store, id));
  if (!flags.json) return printLines((await import('../render/issue.ts')).renderIssue(detail, suggester(flags)));
  const verdicts = detail.verdicts.map((report) => ({ ...report, time: iso(report.time) }));
  await printJson([
    {
      ...issueJson(detail.issue),
      finding: detail.finding ?? null,
      symptoms: detail.symptoms,
      verdicts,
      related: detail.related,
      trace: detail.trace,
    },
  ]);
}
