import { messageIn } from '../../logs/events/shape.ts';
import { busyBuckets, countsByKind, FOREVER } from '../../store/clickhouse/events.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS, groupBy } from '../history.ts';
import type { Catalogue } from './catalogue.ts';
import { type Episode, HOUR_MS } from './episode.ts';
import { isNew, isNewOutcome } from './novelty.ts';
import { endOfLearning, type Picture, type Tally } from './routine.ts';
import { Series } from './series.ts';
import { silenceOf } from './silence.ts';
import { overlap, type Stretch, scalesOf, surgesOf, WIDTHS } from './surges.ts';

/** Long enough to hold a monthly job. */
const PAST_MS = 35 * DAY_MS;
const MAX_BUCKETS = 12_000;
/** A new kind that has shown in this many hours has a rate of its own, and from then on only that is watched. */
const HOURS_WHILE_NEW = 24;

export interface Departure extends Stretch, Pick<Episode, 'what' | 'kind'> {
  isError: boolean;
}

const keyOf = (kind: string, isError: unknown): string => `${Number(isError)}${kind}`;

/** A stream from some weeks before `since`, counted as finely as its length allows. */
export async function pictureOf(store: Store, repo: string, since: number, catalogue: Catalogue): Promise<Picture> {
  const span = { ...FOREVER, repo, from: Math.floor((since - PAST_MS) / DAY_MS) * DAY_MS };
  const widths = WIDTHS.filter((width) => width <= HOUR_MS);
  const busy = await busyBuckets(store.clickhouse, span, widths);
  const width = widths.find((_, at) => (busy[at] ?? 0) <= MAX_BUCKETS) ?? HOUR_MS;
  const widestKey = ({ kind, isError }: { kind: string; isError: number }): string =>
    keyOf(catalogue.widest(kind), isError);
  const old = new Set(catalogue.stored.filter(({ first }) => first < span.from).map(widestKey));
  const counted = groupBy(await countsByKind(store.clickhouse, span, width), widestKey);
  const finest = Array.from(counted, ([key, parts]): Tally => {
    const counts = parts.flatMap((part) => part.buckets.map((bucket, at) => [bucket, part.counts[at]]));
    const series = new Series(width, counts as [number, number][]);
    return { kind: key.slice(1), isError: key.startsWith('1'), series, isOld: old.has(key) };
  });
  const sumOf = (parts: Tally[]): Series =>
    new Series(
      width,
      parts.flatMap(({ series }) => [...series.counts]),
    );
  const oldMessages = new Set([...old].map(messageIn));
  const byMessage = groupBy(finest, ({ kind, isError }) => keyOf(messageIn(kind), isError));
  const tallies = Array.from(byMessage, ([key, variants]): Tally => {
    const whole = { ...(variants[0] as Tally), kind: key.slice(1), isOld: oldMessages.has(key) };
    return variants.length > 1 ? { ...whole, series: sumOf(variants), variants } : whole;
  });
  const all = sumOf(tallies);
  return { tallies, all, learnsUntil: old.size > 0 ? 0 : endOfLearning(all) };
}

/** One stretch for each hour in which these begin. */
const byHour = (stretches: Stretch[]): Stretch[] =>
  Array.from(groupBy(stretches, ({ from }) => Math.floor(from / HOUR_MS)).values(), (parts) => ({
    from: (parts[0] as Stretch).from,
    until: Math.max(...parts.map(({ until }) => until)),
  }));

const hourly = (what: Departure['what'], { kind, isError }: Tally, stretches: Stretch[]): Departure[] =>
  byHour(stretches).map((stretch) => ({ ...stretch, what, kind, isError }));

const isNear = (a: Stretch, b: Stretch): boolean => overlap(a, { from: b.from - HOUR_MS, until: b.until + HOUR_MS });

/** All the ways in which a stream leaves its routine from `since` on. `wasRaised` knows the kinds that were new before. */
export function departuresIn(picture: Picture, since: number, wasRaised: (tally: Tally) => boolean): Departure[] {
  const { tallies, all, learnsUntil } = picture;
  const scales = scalesOf(all);
  const isCurrent = ({ series }: Tally): boolean => series.timeOf(series.total) + all.width > since;
  const ofKnown = (tally: Tally): Departure[] =>
    hourly('surge', tally, surgesOf(tally.series, { scales, start: 0, learnsUntil }));
  const ofNew = (tally: Tally): Departure[] => {
    const { series, isOld } = tally;
    const hours = hourly(
      'new',
      tally,
      series.times.map((from) => ({ from, until: from + all.width })),
    );
    const settled = hours[HOURS_WHILE_NEW]?.from;
    const surges = settled ? surgesOf(series, { scales, start: series.start, learnsUntil: settled }) : [];
    return [...hours.slice(0, isOld ? 0 : HOURS_WHILE_NEW), ...hourly('surge', tally, surges)];
  };
  const departures = tallies.flatMap((tally): Departure[] => {
    const silence = silenceOf(tally.series, all);
    const silences = hourly('silence', tally, silence ? [silence] : []);
    if (!isCurrent(tally)) return silences;
    const isNewKind = wasRaised(tally) || isNew(tally, picture);
    const own = isNewKind ? ofNew(tally) : ofKnown(tally);
    const ofOutcomes = (tally.variants ?? [])
      .filter((variant) => variant.kind !== tally.kind && isCurrent(variant))
      .flatMap((variant) =>
        wasRaised(variant) || isNewOutcome(variant, tally, picture)
          ? ofNew(variant)
          : ofKnown(variant).filter(() => !isNewKind),
      );
    // A surge of the whole kind is one issue, and not one for each outcome.
    const apart = ofOutcomes.filter((each) => each.what === 'new' || !own.some((whole) => isNear(whole, each)));
    return [...own, ...silences, ...apart];
  });
  const afterADay = Math.max(learnsUntil, all.start + DAY_MS);
  const floods = byHour(surgesOf(all, { scales, start: 0, learnsUntil: afterADay, isWholeStream: true }))
    .filter((flood) => !departures.some((other) => other.what !== 'silence' && overlap(flood, other)))
    .map((flood): Departure => ({ ...flood, what: 'flood', kind: '', isError: false }));
  return [...departures, ...floods].filter(({ until }) => until > since).sort((a, b) => a.from - b.from);
}
