import { countsOverTime, type EventCount, failedJobsOf, volumeOf } from '../store/clickhouse/events.ts';
import type { Hit } from '../store/postgres/reports.ts';
import type { Store } from '../store/store.ts';
import { Catalogue } from '../triage/events/catalogue.ts';
import type { Episode } from '../triage/events/episode.ts';
import { DAY_MS, LOOK_BACK_MS } from '../triage/history.ts';

const MINUTE_MS = 60_000;
/** How much is shown on either side of the issue's own time: enough to see a day's rhythm twice. */
const MARGIN_MS = 2 * DAY_MS;
const BUCKET_MINUTES = [1, 5, 15, 60, 180, 360, 1440];
const MAX_BUCKETS = 120;

export interface EventRate {
  of: 'events';
  bucketMinutes: number;
  /** Only those in which the stream has events. `isRaised` if the issue showed in it. */
  buckets: (EventCount & { isRaised: boolean })[];
}

/** The events that an issue in a stream is about, around its time. Nothing, if none of its `hits` is an episode. */
export async function eventRate(store: Store, repo: string, hits: Hit[]): Promise<EventRate | undefined> {
  const ids = new Set(hits.map(({ id }) => id));
  const episodes = (await failedJobsOf(store.clickhouse, repo)).filter(
    ({ id, facts }) => ids.has(id) && 'what' in facts,
  );
  const [earliest] = episodes;
  if (!earliest) return undefined;
  const selection = (await Catalogue.of(store, repo)).selectionOf(episodes.map(({ facts }) => facts as Episode));
  const spells = episodes.map(({ time, seconds }) => ({ from: time, until: time + Math.ceil(seconds * 1000) }));
  const end = spells.reduce((latest, { until }) => Math.max(latest, until), 0);
  const from = Math.max(earliest.time - MARGIN_MS, end - LOOK_BACK_MS);
  const { first, last } = await volumeOf(store.clickhouse, { repo, from, until: end + MARGIN_MS }, {});
  const bucketMinutes = BUCKET_MINUTES.find((minutes) => (last - first) / (minutes * MINUTE_MS) < MAX_BUCKETS) ?? 1440;
  const width = bucketMinutes * MINUTE_MS;
  // A bucket that the margin cut would look like a fall.
  const span = { repo, from: first - (first % width), until: last - (last % width) + width };
  const buckets = (await countsOverTime(store.clickhouse, span, selection, width)).map((bucket) => ({
    ...bucket,
    isRaised: spells.some(({ from, until }) => from < bucket.time + width && until > bucket.time),
  }));
  return { of: 'events', bucketMinutes, buckets };
}
