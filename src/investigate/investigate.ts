import type { Checkout } from '../sources/git.ts';
import { factsOf } from '../store/clickhouse/jobs.ts';
import { type Issue, jobsOfIssues, saveFindings } from '../store/postgres/issues.ts';
import { reposNamed } from '../store/postgres/repos.ts';
import { symptomsOf } from '../store/postgres/symptoms.ts';
import type { Store } from '../store/store.ts';
import { groupBy, type History, loadHistories } from '../triage/history.ts';
import { investigateByCode, timelineOf } from './by-code.ts';
import type { Finding } from './finding.ts';

export interface InvestigateOptions {
  checkoutOf(repo: string): Promise<Checkout | undefined>;
  onProgress?: (done: number, total: number) => void;
}

/** Investigates issues and stores the findings. They are done together, so that history is read once. */
export async function investigateIssues(
  store: Store,
  issues: Issue[],
  { checkoutOf, onProgress }: InvestigateOptions,
): Promise<Finding[]> {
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
    const hits = (jobs.get(issue.id) ?? []).flatMap(({ id }) => history.job(id) ?? []);
    return { issue, ...timelineOf(hits, history) };
  });
  const compared = new Set(timelines.flatMap(({ comparison }) => Object.values(comparison).flat()));
  const facts = await factsOf(store.clickhouse, [...compared]);
  const findings: Finding[] = [];
  for (const timeline of timelines) {
    const { id, repo } = timeline.issue;
    findings.push(
      await investigateByCode({
        ...timeline,
        facts,
        symptoms: symptoms.get(id) ?? [],
        checkout: await checkoutOf(repo),
      }),
    );
    onProgress?.(findings.length, issues.length);
  }
  await saveFindings(postgres, findings);
  return findings;
}
