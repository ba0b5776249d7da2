import type { FullFinding } from '../investigate/conclusion.ts';
import { firstTested, type HourlyRate, hourlyRates } from '../store/clickhouse/rates.ts';
import { currentIssueId, findingOf } from '../store/postgres/issues.ts';
import { type Hit, hitsOf } from '../store/postgres/reports.ts';
import { streamNamed } from '../store/postgres/streams.ts';
import type { Store } from '../store/store.ts';
import { HOUR_MS } from '../triage/events/episode.ts';
import { DAY_MS, groupBy, LOOK_BACK_MS } from '../triage/history.ts';
import { type EventRate, eventRate } from './event-rate.ts';
import { noIssue } from './issues.ts';

/** How much is shown on either side of the issue's own time. */
const MARGIN_MS = 14 * DAY_MS;
/** The finest of these that gives few enough bars, since a rate over a few runs is noise. */
const BUCKET_HOURS = [1, 3, 6, 24];
const MAX_BUCKETS = 24;
/** Only ClickHouse knows a job's workflow. These many runs of each name tell it which are meant, and fit in a URL. */
const SAMPLES = { ofName: 50, inAll: 2000 };

interface FailureRate {
  of: 'jobs';
  bucketHours: number;
  /** `hits` are the failures that show the issue. */
  buckets: (HourlyRate & { hits: number })[];
  /** When each suspect was first tested, alone or as part of a later commit. */
  suspects: { commit: string; time: number }[];
}

function inBuckets(hourly: HourlyRate[], hits: { time: number }[]): Pick<FailureRate, 'bucketHours' | 'buckets'> {
  const times = hourly.map(({ time }) => time);
  const span = Math.max(...times) - Math.min(...times);
  const bucketHours = BUCKET_HOURS.find((hours) => span / (hours * HOUR_MS) < MAX_BUCKETS) ?? 24;
  const startOf = ({ time }: { time: number }): number => time - (time % (bucketHours * HOUR_MS));
  const [ran, hit] = [groupBy(hourly, startOf), groupBy(hits, startOf)];
  const buckets = [...new Set([...ran.keys(), ...hit.keys()])]
    .sort((a, b) => a - b)
    .map((time) => {
      const own = hit.get(time)?.length ?? 0;
      // A cancelled job is no run, but may show the issue.
      const sum = (field: keyof HourlyRate): number =>
        Math.max(
          own,
          (ran.get(time) ?? []).reduce((total, hour) => total + hour[field], 0),
        );
      return { time, runs: sum('runs'), failures: sum('failures'), hits: own };
    });
  return { bucketHours, buckets };
}

/** The failure rate of the jobs that an issue hits, around its time. In a stream, the rate of its events. */
export async function issueRate(store: Store, id: number): Promise<FailureRate | EventRate> {
  const sql = await store.postgres();
  const current = (await currentIssueId(sql, id)) ?? id;
  const { repo, hits: all } = (await hitsOf(sql, current)) ?? {};
  if (repo === undefined || !all) throw noIssue(id);
  const ofEvents = (await streamNamed(sql, repo)) && (await eventRate(store, repo, all));
  if (ofEvents) return ofEvents;
  const [firstSeen, lastSeen] = [(all[0] as Hit).time, (all.at(-1) as Hit).time];
  const from = Math.max(firstSeen - MARGIN_MS, lastSeen - LOOK_BACK_MS);
  const hits = all.filter(({ time }) => time >= from);
  const samples = [...groupBy(hits, ({ name }) => name).values()]
    .flatMap((runs) => runs.slice(-SAMPLES.ofName).map((job) => job.id))
    .slice(0, SAMPLES.inAll);
  const hourly = await hourlyRates(store.clickhouse, { repo, samples, from, to: lastSeen + MARGIN_MS });
  const { suspects = [], firstBad = null } = (await findingOf<FullFinding>(sql, current)) ?? {};
  const commits = [...suspects.map(({ commit }) => commit), ...(firstBad ? [firstBad] : [])];
  const tested = suspects.length > 0 ? await firstTested(store.clickhouse, repo, commits) : new Map<string, number>();
  const latest = tested.get(firstBad ?? '') ?? firstSeen;
  return {
    of: 'jobs',
    ...inBuckets(hourly, hits),
    suspects: suspects.map(({ commit }) => ({ commit, time: tested.get(commit) ?? latest })),
  };
}
