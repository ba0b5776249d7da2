import { mergeIssues, resolveIssue, type SplitRequest, splitIssue } from '../../app/corrections.ts';
import { shortCommit } from '../../triage/history.ts';
import { openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { tell } from '../output.ts';
import { plural } from '../render/style.ts';
import { withStore } from '../session.ts';
import { printIssues } from './issues.ts';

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
