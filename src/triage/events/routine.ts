import { DAY_MS } from '../history.ts';
import type { Series } from './series.ts';

/** Fewer events show no routine. */
export const LEAST_PAST = 200;

/** One kind of a stream, with errors apart from the rest. */
export interface Tally {
  kind: string;
  isError: boolean;
  series: Series;
  /** It was there before the series begins. */
  isOld: boolean;
  /** The same events by their outcomes, where they have several. */
  variants?: Tally[];
}

/** A stream's recent past and present. */
export interface Picture {
  tallies: Tally[];
  all: Series;
  /** Until here, all is taken for routine. */
  learnsUntil: number;
}

/** A stream learns from its first day, which has each daily job in it. A shorter one learns from its first half. */
export function endOfLearning(all: Series): number {
  const stray = Math.ceil(all.total / 1000);
  const [start, end] = [all.timeOf(stray), all.timeOf(all.total - stray)];
  const usually = end - start >= 1.5 * DAY_MS ? start + DAY_MS : all.timeOf(all.total / 2);
  return Math.max(usually, all.timeOf(LEAST_PAST));
}
