import type { FullFinding } from '../investigate/conclusion.ts';
import { latestRuns, type Place } from '../store/clickhouse/jobs.ts';
import type { Job } from '../store/job.ts';
import { findingOf } from '../store/postgres/issues.ts';
import { areJudged } from '../store/postgres/ledger.ts';
import { type VerdictReport, verdictsOf } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { DAY_MS } from '../triage/history.ts';
import { Refusal } from './errors.ts';

/** A job that hasn't run for this long, while others have, is no longer part of CI. */
const RETIRED_MS = 8 * DAY_MS;

/** Why there may be more failures than are shown, the gravest first. */
export const GAPS = ['unread', 'running', 'cancelled'] as const;
export type Gap = (typeof GAPS)[number];

export interface WhyRed {
  /** How many jobs have run there. Each counts by its latest run. */
  jobs: number;
  failed: VerdictReport[];
  findings: FullFinding[];
  gap: Gap | undefined;
}

/** What is failing among these jobs. `gaps` are those that the caller knows of. */
export async function redAmong(store: Store, jobs: Job[], gaps: Partial<Record<Gap, boolean>> = {}): Promise<WhyRed> {
  const sql = await store.postgres();
  const stopped = jobs.filter(({ status }) => status !== 'passed');
  const unread = gaps.unread || !(await areJudged(sql, stopped));
  const failed = await verdictsOf(sql, stopped);
  const findings = await Promise.all(
    [...new Set(failed.flatMap(({ issues }) => issues))].map((id) => findingOf<FullFinding>(sql, id)),
  );
  const found = { ...gaps, unread, cancelled: failed.length < stopped.length };
  return {
    jobs: jobs.length,
    failed,
    findings: findings.filter((finding) => finding !== undefined),
    gap: GAPS.find((gap) => found[gap]),
  };
}

/** The jobs that count now on a branch, in a run or on a pull request. */
export async function jobsAt({ clickhouse }: Store, place: Place): Promise<Job[]> {
  const runs = await latestRuns(clickhouse, place);
  return runs.filter(({ time }) => time > (runs[0]?.time ?? 0) - RETIRED_MS);
}

/** What is failing there, as far as the store knows. */
export async function whyRed(store: Store, place: Place): Promise<WhyRed> {
  if ([place.branch, place.run, place.pullRequest].filter((each) => each !== undefined).length !== 1)
    throw new Refusal('Give one of branch, run and pullRequest.');
  return redAmong(store, await jobsAt(store, place));
}
