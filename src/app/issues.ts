import type { Finding } from '../investigate/finding.ts';
import { investigateIssues } from '../investigate/investigate.ts';
import {
  currentIssueId,
  findingOf,
  type Issue,
  listIssues,
  type NewIssue,
  relatedIssues,
} from '../store/postgres/issues.ts';
import type { Sql } from '../store/postgres/sql.ts';
import { type IssueSymptom, symptomsOf } from '../store/postgres/symptoms.ts';
import { type VerdictReport, verdictsOfIssue } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { Checkouts } from './checkouts.ts';
import { Refusal } from './errors.ts';

export async function allIssues(store: Store): Promise<Issue[]> {
  return listIssues(await store.postgres());
}

/** The number of an issue that was merged leads to the issue that it is now part of. */
export async function findIssue(sql: Sql, id: number): Promise<Issue> {
  const current = await currentIssueId(sql, id);
  const [issue] = current === undefined ? [] : await listIssues(sql, [current]);
  if (!issue) throw new Refusal(`There is no issue ${id}. "culprit issues" lists them.`);
  return issue;
}

export interface IssueDetail {
  issue: Issue;
  finding: Finding | undefined;
  symptoms: IssueSymptom[];
  verdicts: VerdictReport[];
  related: NewIssue[];
}

export async function showIssue(store: Store, id: number): Promise<IssueDetail> {
  const postgres = await store.postgres();
  const issue = await findIssue(postgres, id);
  return {
    issue,
    finding: await findingOf<Finding>(postgres, issue.id),
    symptoms: await symptomsOf(postgres, [issue.id]),
    verdicts: await verdictsOfIssue(postgres, issue.id),
    related: await relatedIssues(postgres, issue.id),
  };
}

export async function investigate(
  store: Store,
  id: number,
  checkout?: string,
): Promise<{ issue: Issue; finding: Finding }> {
  const checkouts = await Checkouts.open(checkout);
  const postgres = await store.postgres();
  const issue = await findIssue(postgres, id);
  await checkouts.remember(postgres);
  const [finding] = await investigateIssues(store, [issue], checkouts);
  return { issue, finding: finding as Finding };
}
