import type { Commits } from '../sources/commits.ts';
import { factsOf } from '../store/clickhouse/jobs.ts';
import type { Job } from '../store/job.ts';
import { conclusionsOf } from '../store/postgres/investigations.ts';
import { type Issue, jobsOfIssues, saveFindings } from '../store/postgres/issues.ts';
import { reposNamed } from '../store/postgres/repos.ts';
import { type IssueSymptom, symptomsOf } from '../store/postgres/symptoms.ts';
import type { Store } from '../store/store.ts';
import { isEpisode } from '../triage/events/episode.ts';
import { groupBy, type History, loadHistories } from '../triage/history.ts';
import { investigateByCode, timelineOf } from './by-code.ts';
import { type Conclusion, type FullFinding, withConclusion } from './conclusion.ts';
import type { Finding } from './finding.ts';
import { scopeOf } from './tools/scope.ts';
import type { Facts } from './verify.ts';

export interface InvestigateOptions {
  checkoutOf(repo: string): Promise<Commits | undefined>;

  onProgress?: (done: number, total: number) => void;
}

/** An issue with all that code knows of it. */
export interface Subject {
  issue: Issue;
  symptoms: IssueSymptom[];
  byCode: Finding;
  /** With what a model has added. */
  finding: FullFinding;
  facts: Facts;
}

/** Investigates issues by code and stores the findings. They are done together, so that history is read once. */
export async function investigateIssues(
  store: Store,
  issues: Issue[],
  { checkoutOf, onProgress }: InvestigateOptions,
): Promise<Subject[]> {
  if (issues.length === 0) return [];
  const postgres = await store.postgres();
  const byRepo = groupBy(issues, (issue) => issue.repo);
  const firstSeen = (repo: string): number =>
    (byRepo.get(repo) ?? []).reduce((time, issue) => Math.min(time, issue.firstSeen), Infinity);
  const repos = await reposNamed(postgres, [...byRepo.keys()]);
  const histories = await loadHistories(
    store,
    repos.map((repo) => ({ repo, from: firstSeen(repo.repo) })),
  );
  const jobs = groupBy(
    await jobsOfIssues(
      postgres,
      issues.map((issue) => issue.id),
    ),
    (hit) => hit.issue,
  );
  const symptoms = groupBy(
    await symptomsOf(
      postgres,
      issues.map((issue) => issue.id),
    ),
    (symptom) => symptom.issue,
  );
  const timelines = issues.map((issue) => {
    const history = histories.get(issue.repo) as History;
    const all = (jobs.get(issue.id) ?? []).flatMap(({ id }) => history.job(id) ?? []);
    // What broke before the fix is no part of a regression.
    const since = all.filter(({ time }) => issue.regressed && time > (issue.failedUntil ?? 0));
    const hits = since.length > 0 ? since : all;
    return { issue, hits, history, ...timelineOf(hits, history) };
  });
  const compared = new Set(timelines.flatMap(({ comparison }) => Object.values(comparison).flat()));
  const facts = await factsOf(store.clickhouse, [...compared]);
  const conclusions = await conclusionsOf<Conclusion>(
    postgres,
    issues.map((issue) => issue.id),
  );
  const subjects: Subject[] = [];
  for (const { hits, history, ...timeline } of timelines) {
    const { issue, onset } = timeline;
    const checkout = await checkoutOf(issue.repo);
    const shown = symptoms.get(issue.id) ?? [];
    const inStream = hits.every(isEpisode)
      ? await (await import('./events.ts')).investigateEvents(store, issue, hits)
      : undefined;
    const byCode = inStream?.finding ?? (await investigateByCode({ ...timeline, facts, symptoms: shown, checkout }));
    const secondsLost = inStream ? 0 : Math.round(hits.reduce((sum, job) => sum + job.seconds, 0));
    const first = hits.find(({ time }) => !onset || time >= Date.parse(onset.time)) as Job;
    const scope = scopeOf(store, issue.repo, checkout);
    subjects.push({
      issue,
      symptoms: shown,
      byCode,
      finding: withConclusion(byCode, secondsLost, conclusions.get(issue.id)),
      facts: { issue: issue.id, scope, history, hits, first, bracket: timeline.bracket, isAbout: inStream?.isAbout },
    });
    onProgress?.(subjects.length, issues.length);
  }
  await saveFindings(
    postgres,
    subjects.map(({ finding }) => finding),
  );
  return subjects;
}
