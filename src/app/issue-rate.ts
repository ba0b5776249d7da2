import type { FullFinding } from '../investigate/conclusion.ts';
import { firstTested, hourlyRates, type RateBucket } from '../store/clickhouse/rates.ts';
import { findingOf, jobsOfIssues } from '../store/postgres/issues.ts';
import type { Store } from '../store/store.ts';
import { DAY_MS, groupBy, LOOK_BACK_MS } from '../triage/history.ts';
import { findIssue } from './issues.ts';

const HOUR_MS = 3_600_000;
/** How much is shown on either side of the issue's own time. */
const MARGIN_MS = 14 * DAY_MS;
/** The finest of these that gives few enough bars, since a rate over a few runs is noise. */
const BUCKET_HOURS = [1, 3, 6, 24];
const MAX_BUCKETS = 24;

export interface IssueRate {
  bucketHours: number;
  buckets: RateBucket[];
  /** When each suspect was first tested, alone or as part of a later commit. */
  suspects: { commit: string; time: number }[];
}

function inBuckets(hourly: RateBucket[]): Omit<IssueRate, 'suspects'> {
  const span = (hourly.at(-1)?.time ?? 0) - (hourly[0]?.time ?? 0);
  const bucketHours = BUCKET_HOURS.find((hours) => span / (hours * HOUR_MS) < MAX_BUCKETS) ?? 24;
  const groups = groupBy(hourly, ({ time }) => time - (time % (bucketHours * HOUR_MS)));
  const buckets = [...groups].map(([time, hours]) => {
    const sum = (field: keyof RateBucket): number => hours.reduce((total, hour) => total + hour[field], 0);
    return { time, runs: sum('runs'), failures: sum('failures'), hits: sum('hits') };
  });
  return { bucketHours, buckets };
}

/** The failure rate of the jobs that an issue hits, around its time. */
export async function issueRate(store: Store, id: number): Promise<IssueRate> {
  const sql = await store.postgres();
  const { id: current, repo, firstSeen, lastSeen } = await findIssue(sql, id);
  const hits = (await jobsOfIssues(sql, [current])).map((job) => job.id);
  const { suspects = [], firstBad = null } = (await findingOf<FullFinding>(sql, current)) ?? {};
  const from = Math.max(firstSeen - MARGIN_MS, lastSeen - LOOK_BACK_MS);
  const hourly = await hourlyRates(store.clickhouse, { repo, hits, from, to: lastSeen + MARGIN_MS });
  const commits = [...suspects.map(({ commit }) => commit), ...(firstBad ? [firstBad] : [])];
  const tested = suspects.length > 0 ? await firstTested(store.clickhouse, repo, commits) : new Map<string, number>();
  const latest = tested.get(firstBad ?? '') ?? firstSeen;
  return {
    ...inBuckets(hourly),
    suspects: suspects.map(({ commit }) => ({ commit, time: tested.get(commit) ?? latest })),
  };
}
