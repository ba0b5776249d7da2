import { DAY_MS } from '../history.ts';
import { HOUR_MS } from './episode.ts';
import type { Picture, Tally } from './routine.ts';

/** A kind that is first seen in this last share of a stream is new, however few its events. */
const LATE = 1 / 3;
/** The odds, at most, that a kind which was always there would show only as late, or only as briefly, as it does. */
const BY_CHANCE = 0.001;
/** Several events within this share of a stream, and none before or after, are an incident. */
const BRIEF = 0.01;
/** By then, each weekly job has run. */
const LONG_PAST_MS = 8 * DAY_MS;
/** A stream in whose middle this many kinds showed only once or twice will go on bringing them. */
const STRAGGLERS = 3;
/** Where they make up this share of the events, the messages are free text, and not even a lone error is news. */
const FREE_TEXT = 0.005;
const FEW = 3;

const bornAt = ({ series }: Tally): number => series.start;

/** It has come on several days, and always at one time of day. */
function isScheduled({ series }: Tally): boolean {
  const ages = series.times.map((time) => time - series.start);
  return ages.some((age) => age > DAY_MS / 2) && ages.every((age) => (age + HOUR_MS) % DAY_MS <= 2 * HOUR_MS);
}

/** Tells a kind that is new from one that is only rare. */
export function isNew(tally: Tally, { tallies, all, learnsUntil }: Picture): boolean {
  const { series, isError, isOld } = tally;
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
  const areThere = (least: number, test: (other: Tally) => boolean): boolean => {
    let found = 0;
    return tallies.some((other) => other !== tally && !other.isOld && test(other) && ++found >= least);
  };
  const [from, until] = [all.timeOf(past / 4), all.timeOf(past * 0.75)];
  const isStraggler = (other: Tally): boolean =>
    other.series.total < FEW && bornAt(other) > from && bornAt(other) <= until;
  const tooMany = isError ? Math.max(STRAGGLERS * 3, past * FREE_TEXT) : STRAGGLERS;
  if (series.total < FEW && areThere(tooMany, isStraggler)) return false;
  if (since <= LATE || (born - all.start >= LONG_PAST_MS && occasions < FEW && since <= 1 - LATE)) return true;
  // Where other kinds are as rare, one may well have stayed away for half of the stream.
  return since <= 0.5 && !areThere(2, (other) => bornAt(other) < born && other.series.total <= 2 * series.total + 4);
}
