import { basename } from 'node:path';
import { type Event, NO_SOURCE } from '../../logs/events/event.ts';
import { messageIn, shapeOf } from '../../logs/events/shape.ts';
import { safeText } from '../../logs/read/redact.ts';
import { streamsWith } from '../../store/clickhouse/events.ts';
import { reposNamed } from '../../store/postgres/repos.ts';
import { streamNamed } from '../../store/postgres/streams.ts';
import type { Store } from '../../store/store.ts';
import { Catalogue } from '../../triage/events/catalogue.ts';
import { LEAST_PAST } from '../../triage/events/routine.ts';

const SAMPLE = 2000;

/** `auth.log`, `auth.log.2.gz` and `auth-2026-03-01.log` are one stream. */
const stemOf = (file: string): string =>
  safeText(basename(file))
    .replace(/\.gz$/i, '')
    .replace(/(?:[_. -]\d[\d_. -]{0,64})?(?:\.[a-z]+)?(?:[_.-]\d+)?$/i, '') || 'events';

/**
 * The stream of an input that nobody has named: the one called as its file is, or else the one that knows most of its
 * events, since today's file must meet yesterday's past. A few events join a stream that has their sources.
 */
export async function streamFor(store: Store, file: string, events: Event[]): Promise<string> {
  const [stem, sample] = [stemOf(file), events.slice(0, SAMPLE)];
  const sql = await store.postgres();
  if (await streamNamed(sql, stem)) return stem;
  const streams = await streamsWith(
    store.clickhouse,
    [...new Set(sample.map(({ source }) => source))].filter((source) => source !== NO_SOURCE),
  );
  const shapes = streams.length > 0 ? sample.map(({ message }) => shapeOf(message)) : [];
  const scored = [];
  for (const { repo, sources } of streams) {
    const { kinds, stored } = await Catalogue.of(store, repo);
    kinds.learn(shapes);
    const known = new Set(stored.map(({ kind }) => kinds.of(messageIn(kind))));
    const share = shapes.filter((shape) => known.has(kinds.of(shape))).length / shapes.length;
    if (share >= 0.5 || (sample.length < LEAST_PAST && share + sources.length > 0)) scored.push({ repo, share });
  }
  const isTakenByCi = (await reposNamed(sql, [stem])).length > 0;
  return scored.sort((a, b) => b.share - a.share)[0]?.repo ?? (isTakenByCi ? `${stem}-events` : stem);
}
