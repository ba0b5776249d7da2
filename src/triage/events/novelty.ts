import { WITH } from '../../logs/events/shape.ts';
import { DAY_MS } from '../history.ts';
import { HOUR_MS } from './episode.ts';
import { LEAST_PAST, type Picture, type Tally } from './routine.ts';

/** A kind that is first seen in this last share of a stream is new, however few its events. */
const LATE = 1 / 3;
/** The odds, at most, that a kind which was always there would show only as late, or only as briefly, as it does. */
const BY_CHANCE = 0.001;
/** Several events within this share of a stream, and none before or after, are an incident. */
const BRIEF = 0.01;
/** By then, each weekly job has run. */
const LONG_PAST_MS = 8 * DAY_MS;
/** One-off kinds that show that more will come: over one in a young stream, and more as it has more events to show. */
const ONE_OFFS = { least: 1.1, most: 4, eventsForEach: 16_000 };
/** Where they make up this share of the events, the messages are free text, and not even a lone error is news. */
const FREE_TEXT = { share: 0.005, least: 12 };
/** What a program says as it starts is said once, and shows nothing of what is to come. */
const STARTUP = 0.02;
const FEW = 3;

const bornAt = ({ series }: Tally): number => series.start;

/** It has come on several days, and always at one time of day. */
function isScheduled({ series }: Tally): boolean {
  const ages = series.times.map((time) => time - series.start);
  return ages.some((age) => age > DAY_MS / 2) && ages.every((age) => (age + HOUR_MS) % DAY_MS <= 2 * HOUR_MS);
}

/** Kinds that begin alike are often one message, with a list or a phrase in it that no place of a name covers. */
const familyOf = ({ kind }: Tally): string => kind.split(' ', 2).join(' ');

/**
 * Whether routine kinds that the stream had yet to show were to be expected when this one came. As in Good and Turing's
 * estimate, the kinds that it has barely shown stand for those that it has missed. The latest are left out, since they
 * may be of one incident with this one.
 */
function wasToBeExpected(tally: Tally, { tallies, all }: Picture): boolean {
  const past = all.before(bornAt(tally));
  const [from, until] = [all.timeOf(past * STARTUP), all.timeOf(past * 0.75)];
  const enough = tally.isError
    ? Math.max(FREE_TEXT.least, past * FREE_TEXT.share)
    : Math.min(ONE_OFFS.most, Math.max(ONE_OFFS.least, past / ONE_OFFS.eventsForEach));
  const families = new Map<string, number>();
  let oneOffs = 0;
  for (const other of tallies) {
    const { total } = other.series;
    if (other === tally || other.isOld || bornAt(other) > until || (total < FEW && bornAt(other) <= from)) continue;
    const family = familyOf(other);
    const counted = families.get(family) ?? 0;
    // However many forms another message takes, it counts once.
    const room = family === familyOf(tally) ? 1 : 1 - counted;
    const weight = Math.min(room, 2 ** (1 - total));
    families.set(family, counted + weight);
    oneOffs += weight;
    if (oneOffs >= enough) return true;
  }
  return false;
}

/** Tells a kind that is new from one that is only rare. */
export function isNew(tally: Tally, picture: Picture): boolean {
  const { tallies, all, learnsUntil } = picture;
  const { series, isOld } = tally;
  const born = bornAt(tally);
  if (isOld || born < learnsUntil) return false;
  const past = all.before(born);
  /** The share of the stream since it was born, and from then until it was last seen. */
  const since = 1 - past / all.total;
  const during = (all.before(series.timeOf(series.total) + all.width) - past) / all.total;
  // Events that come in bursts are no independent trials, and a weekly job is not new for printing many lines.
  const occasions = series.widened(Math.max(all.width, Math.min(HOUR_MS, all.width * 60))).counts.size;
  const isCrowded = Math.min(since ** occasions, occasions * during ** (occasions - 1)) < BY_CHANCE;
  if (series.total >= FEW && (isCrowded || during < BRIEF)) return true;
  if (since > LATE && isScheduled(tally)) return false;
  if (series.total < FEW && wasToBeExpected(tally, picture)) return false;
  if (since <= LATE || (born - all.start >= LONG_PAST_MS && occasions < FEW && since <= 1 - LATE)) return true;
  // Where other kinds are as rare, one may well have stayed away for half of the stream.
  const isAsRare = (other: Tally): boolean =>
    !other.isOld && bornAt(other) < born && other.series.total <= 2 * series.total + 4;
  return since <= 0.5 && tallies.filter(isAsRare).length < 2;
}

/** Whether a kind that has shown its routine has an outcome that it never had, and not only a new mix of old ones. */
export function isNewOutcome(variant: Tally, { series, isOld, variants = [] }: Tally, picture: Picture): boolean {
  const born = bornAt(variant);
  if (!isOld && series.before(born) < LEAST_PAST) return false;
  if (!isNew(variant, { ...picture, tallies: variants })) return false;
  const earlier = variants.filter((other) => other.isOld || bornAt(other) < born);
  const known = new Set(earlier.flatMap(({ kind }) => kind.split(WITH)));
  return variant.kind.split(WITH).some((part) => !known.has(part));
}
