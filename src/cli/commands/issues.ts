import { mergeIssues, resolveIssue, type SplitRequest, splitIssue } from '../../app/corrections.ts';
import { allIssues, showIssue } from '../../app/issues.ts';
import type { Issue } from '../../store/postgres/issues.ts';
import { shortCommit } from '../../triage/history.ts';
import { openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, tell } from '../output.ts';
import { nextStep, renderIssue, renderIssueList } from '../render/issue.ts';
import { dim, plural } from '../render/style.ts';
import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

const iso = (time: number): string => new Date(time).toISOString();

function issueJson({ id, title, state, jobs, failedUntil: _, firstSeen, lastSeen, ...rest }: Issue): object {
  return { id, title, state, jobs, ...rest, firstSeen: iso(firstSeen), lastSeen: iso(lastSeen) };
}

function printIssues(issues: Issue[], flags: GlobalFlags): Promise<void> {
  return flags.json ? printJson(issues.map(issueJson)) : printLines(renderIssueList(issues));
}

export async function list(flags: GlobalFlags & { all?: boolean; repo?: string }): Promise<void> {
  const issues = (await withStore(flags, 'issues', allIssues)).filter(
    (issue) => !flags.repo || issue.repo === flags.repo,
  );
  if (flags.json) return printIssues(issues, flags);
  const suggest = suggester(flags);
  if (issues.length === 0) return printLines([`No issues yet. ${nextStep(suggest('triage', 'LOG'))}`]);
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
  if (!flags.json) return printLines(renderIssue(detail, suggester(flags)));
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

export async function merge(ids: number[], flags: GlobalFlags): Promise<void> {
  const cascade = await openCascade(flags);
  const issue = await withStore(flags, 'issues merge', (store) => mergeIssues(store, cascade, ids));
  tell(`Merged into #${issue.id}. Later jobs with any of these symptoms go there.`);
  await printIssues([issue], flags);
}

export async function split(id: number, request: SplitRequest, flags: GlobalFlags): Promise<void> {
  const cascade = await openCascade(flags);
  const { issues, split } = await withStore(flags, 'issues split', (store) =>
    splitIssue(store, cascade, { ...request, id }),
  );
  const later =
    'fingerprints' in split
      ? `Jobs with ${split.fingerprints.length === 1 ? 'that symptom' : `those ${plural(split.fingerprints.length, 'symptom')}`} go there, later ones too.`
      : 'jobNames' in split
        ? `Jobs named ${split.jobNames.join(' or ')} go there, later ones too.`
        : `Nothing in their symptoms or names sets those jobs apart, so later ones still go to #${issues[1]?.id}.`;
  tell(`Opened #${issues[0]?.id}. ${later}`);
  await printIssues(issues, flags);
}

export async function resolve(id: number, flags: GlobalFlags & { commit?: string; checkout?: string }): Promise<void> {
  const issue = await withStore(flags, 'issues resolve', (store) => resolveIssue(store, id, flags));
  tell(
    `Resolved #${issue.id}${issue.fixCommit ? ` as of ${shortCommit(issue.fixCommit)}` : ''}. If it comes back on newer code, that is a regression.`,
  );
  await printIssues([issue], flags);
}
