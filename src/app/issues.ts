import type { FullFinding } from '../investigate/conclusion.ts';
import type { Step } from '../investigate/planning/trace.ts';
import { traceOf } from '../store/postgres/investigations.ts';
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
import { Missing } from './errors.ts';

export async function allIssues(store: Store): Promise<Issue[]> {
  return listIssues(await store.postgres());
}

export const noIssue = (id: number): Missing => new Missing(`There is no issue ${id}. "culprit issues" lists them.`);

/** The number of an issue that was merged leads to the issue that it is now part of. */
export async function findIssue(sql: Sql, id: number): Promise<Issue> {
  const current = await currentIssueId(sql, id);
  const [issue] = current === undefined ? [] : await listIssues(sql, [current]);
  if (!issue) throw noIssue(id);
  return issue;
}

export interface IssueDetail {
  issue: Issue;
  trace: Step[];
  finding: FullFinding | undefined;
  symptoms: IssueSymptom[];
  verdicts: VerdictReport[];
  related: NewIssue[];
}

/** With `latest`, only that many of its jobs are listed. */
export async function showIssue(store: Store, id: number, latest?: number): Promise<IssueDetail> {
  const postgres = await store.postgres();
  const issue = await findIssue(postgres, id);
  return {
    issue,
    trace: await traceOf<Step>(postgres, issue.id),
    finding: await findingOf<FullFinding>(postgres, issue.id),
    symptoms: await symptomsOf(postgres, [issue.id]),
    verdicts: await verdictsOfIssue(postgres, issue.id, latest),
    related: await relatedIssues(postgres, issue.id),
  };
}
