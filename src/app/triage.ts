import { investigateIssues } from '../investigate/investigate.ts';
import { Investigator, type InvestigatorOptions } from '../investigate/planning/investigator.ts';
import type { Problem } from '../sources/problem.ts';
import { listIssues } from '../store/postgres/issues.ts';
import { setDefaultBranch } from '../store/postgres/repos.ts';
import { type VerdictReport, verdictsOf } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { Consultant } from '../triage/near/consultant.ts';
import { settle } from '../triage/settle.ts';
import { Checkouts } from './checkouts.ts';
import { type Ingested, ingest } from './ingest.ts';
import { type Found, investigateWaiting, type Owed } from './investigations.ts';

export interface Progress {
  doing: 'Reading' | 'Judging' | 'Investigating';
  done: number;
  total: number;
  lines?: number;
}

export interface TriageRequest {
  sources: string[];
  models: InvestigatorOptions;
  checkout?: string | undefined;
  repo?: string | undefined;
  defaultBranch?: string | undefined;
  onProblem(problem: Problem): void;
  onProgress?: (progress: Progress) => void;
}

export interface TriageReport extends Pick<Ingested, 'lines' | 'cutShort' | 'skipped'> {
  jobs: number;
  /** Of the failed jobs in the sources, oldest first. */
  verdicts: VerdictReport[];
  issues: Found[];
  owed: Owed | undefined;
}

/** Stores the jobs of the sources, gives each failed one a verdict, and investigates the issues that they hit. */
export async function triage(store: Store, request: TriageRequest): Promise<TriageReport> {
  const { sources, repo, defaultBranch, onProblem, onProgress } = request;
  const [consultant, investigator] = [new Consultant(request.models), new Investigator(request.models)];
  const checkouts = await Checkouts.open(request.checkout);
  const { jobs, commits, ...read } = await ingest(store, sources, {
    given: repo ? { repo } : {},
    onProblem,
    onProgress: ({ jobs, knownJobs, lines }) => onProgress?.({ doing: 'Reading', done: jobs, total: knownJobs, lines }),
  });
  const postgres = await store.postgres();
  if (defaultBranch) await setDefaultBranch(postgres, [...commits.keys()], defaultBranch);
  await checkouts.remember(postgres, commits);
  const { checkoutOf } = checkouts;
  await settle(store, {
    checkoutOf,
    consultant,
    onProgress: (done, total) => onProgress?.({ doing: 'Judging', done, total }),
  });
  const owed = await investigateWaiting(store, investigator, { repos: [...commits.keys()], checkouts });
  const verdicts = await verdictsOf(
    postgres,
    jobs.filter((job) => job.status !== 'passed'),
  );
  const issues = await listIssues(postgres, [...new Set(verdicts.flatMap((verdict) => verdict.issues))]);
  const subjects = await investigateIssues(store, issues, {
    checkoutOf,
    onProgress: (done, total) => onProgress?.({ doing: 'Investigating', done, total }),
  });
  await Promise.all([consultant.cascade.idle(), investigator.cascade.idle()]);
  return {
    ...read,
    jobs: jobs.length,
    verdicts,
    owed,
    issues: subjects.map(({ issue, finding }) => ({ issue, finding })),
  };
}
