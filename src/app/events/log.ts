import { eventLines } from '../../store/clickhouse/events.ts';
import { factsOf } from '../../store/clickhouse/jobs.ts';
import type { StoredLine } from '../../store/clickhouse/lines.ts';
import { type Job, keyOf } from '../../store/job.ts';
import { iso } from '../../store/postgres/sql.ts';
import type { Store } from '../../store/store.ts';
import { Catalogue } from '../../triage/events/catalogue.ts';
import { type Episode, HOUR_MS } from '../../triage/events/episode.ts';

const MAX_LINES = 100_000;

/** An episode has no lines of its own, so its log is the events that it is about: for a silence, those of the hour before. */
export async function logOfEpisode(store: Store, job: Job, from: number, to: number): Promise<StoredLine[]> {
  const { repo, time, seconds } = job;
  const episode = (await factsOf(store.clickhouse, [job])).get(keyOf(job)) as Episode;
  const until = Math.max(time - (time % HOUR_MS) + HOUR_MS, time + seconds * 1000);
  const span = episode.what === 'silence' ? { repo, from: time - HOUR_MS, until: time } : { repo, from: time, until };
  const selection = (await Catalogue.of(store, repo)).selectionOf([episode]);
  const lines = await eventLines(store.clickhouse, span, selection, { limit: Math.min(to, MAX_LINES + 1) });
  const past = lines[MAX_LINES];
  if (past) past.text = '[More events follow. "culprit sql" has them all.]';
  const kind = episode.gravity === 'error' ? 'error' : 'output';
  return lines
    .map(({ time, source, text }, at): StoredLine => ({ n: at + 1, time: iso(time), step: source, kind, text }))
    .slice(from - 1);
}
