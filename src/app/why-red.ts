import type { FullFinding } from '../investigate/conclusion.ts';
import { latestRuns, type Place } from '../store/clickhouse/jobs.ts';
import { findingOf } from '../store/postgres/issues.ts';
import { type VerdictReport, verdictsOf } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { DAY_MS } from '../triage/history.ts';
import { Refusal } from './errors.ts';

/** A job that hasn't run for this long, while others have, is no longer part of CI. */
const RETIRED_MS = 8 * DAY_MS;

export interface WhyRed {
  /** How many jobs have run there. Each counts by its latest run. */
  jobs: number;
  failed: VerdictReport[];
  findings: FullFinding[];
}

/** What is failing now on a branch, in a run or on a pull request. */
export async function whyRed(store: Store, place: Place): Promise<WhyRed> {
  if ([place.branch, place.run, place.pullRequest].filter((each) => each !== undefined).length !== 1)
    throw new Refusal('Give one of branch, run and pullRequest.');
  const sql = await store.postgres();
  const runs = await latestRuns(store.clickhouse, place);
  const latest = runs.filter(({ time }) => time > (runs[0]?.time ?? 0) - RETIRED_MS);
  const failed = await verdictsOf(
    sql,
    latest.filter(({ status }) => status !== 'passed'),
  );
  const findings = await Promise.all(
    [...new Set(failed.flatMap(({ issues }) => issues))].map((id) => findingOf<FullFinding>(sql, id)),
  );
  return { jobs: latest.length, failed, findings: findings.filter((finding) => finding !== undefined) };
}
