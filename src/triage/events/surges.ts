import { DAY_MS } from '../history.ts';
import { HOUR_MS } from './episode.ts';
import type { Series } from './series.ts';

/** The widths at which rates are compared. Each is a multiple of the one before. */
export const WIDTHS = [1, 10, 60, 300, 1200, 3600, 21_600].map((seconds) => seconds * 1000);

/** A surge has this many times the events expected, and this gain in log-likelihood: odds of 1 in 10¹¹ for chance. */
const SURGE = { times: 3, gain: 25 };
/** All kinds rise together each morning and each Monday, so the whole stream must rise further. */
const FLOOD_TIMES = 5;
/** A lesser rise, which counts towards a kind's habits. */
const BUMP = { times: 1.5, gain: 5 };
/** A bump with this share of a surge's gain is of its like. */
const ALIKE = 0.2;
/** Where a kind comes in bursts, a surge needs this gain for each event of its usual burst. */
const GAIN_FOR_BURSTS = 20;
/** No fewer could reach a surge's gain. */
const LEAST_EVENTS = 10;
const LEAST_EXPECTED = 0.5;
const LEAST_PAST_CELLS = 6;
const COMPARED_DAYS = { least: 3, enough: 5, most: 7 };

export interface Stretch {
  from: number;
  until: number;
}

/** Cells in a row that all have too many events. */
interface Bump extends Stretch {
  gain: number;
  peak: number;
  /** Events beyond those expected. */
  excess: number;
  surging: Stretch[];
}

/** The whole stream at one width. */
export interface Scale {
  all: Series;
  /** By the hour, or wider. */
  hourly: Series;
}

export const scalesOf = (all: Series): Scale[] =>
  WIDTHS.filter((width) => width >= all.width)
    .map((width) => ({ all: all.widened(width), hourly: all.widened(Math.max(width, HOUR_MS)) }))
    .filter((scale) => scale.all.counts.size > LEAST_PAST_CELLS);

/** The highest day may have had a surge, and the lowest few are a weekend. */
const secondHighest = (values: number[]): number => values.sort((a, b) => b - a)[1] as number;

/** What a kind and the rest of its stream usually have in this hour of the day, once there are days enough to tell. */
function usualAt(own: Series, all: Series, start: number): (hour: number) => [number, number] | undefined {
  const known = new Map<number, [number, number] | undefined>();
  return (hour) => {
    if (known.has(hour)) return known.get(hour);
    const daysAway = (sign: number): number[] =>
      Array.from({ length: COMPARED_DAYS.most }, (_, days) => hour + (sign * (days + 1) * DAY_MS) / all.width).filter(
        (cell) => all.at(cell) > 0 && cell * all.width >= start,
      );
    const earlier = daysAway(-1);
    // The first days have only later ones to go by.
    const days = earlier.length >= COMPARED_DAYS.enough ? earlier : [...earlier, ...daysAway(1)];
    const usual = (count: (cell: number) => number): number => secondHighest(days.map(count));
    const isEnough = days.length >= COMPARED_DAYS.least;
    known.set(
      hour,
      isEnough ? [usual((cell) => own.at(cell)), usual((cell) => all.at(cell) - own.at(cell))] : undefined,
    );
    return known.get(hour);
  };
}

function bumpsOf(series: Series, { all, hourly }: Scale, start: number, times: number): Bump[] {
  const { width } = all;
  const own = series.widened(width);
  const cells = [...all.counts].filter(([cell]) => (cell + 1) * width > start);
  const usualIn = usualAt(own.widened(hourly.width), hourly, start);
  // The first cells have no past to speak of, so they are measured against the first half.
  const past = { cells: 0, own: 0, others: 0 };
  const bumps: Bump[] = [];
  for (const [index, [cell, total]] of cells.entries()) {
    const count = own.at(cell);
    if (count < 2) continue;
    for (; past.cells < Math.max(index, cells.length / 2); past.cells++) {
      const [earlier, events] = cells[past.cells] as [number, number];
      past.own += own.at(earlier);
      past.others += events - own.at(earlier);
    }
    const [mean, others, part] = [past.own / past.cells, total - count, width / hourly.width];
    const usual = usualIn(Math.floor(cell * part));
    // A kind may grow with the rest of its stream, and owes nothing to the rest going quiet.
    const expected = Math.max(
      LEAST_EXPECTED,
      usual
        ? Math.max(mean / 2, usual[0] * part * Math.max(1, others / (usual[1] * part + 1)))
        : mean * Math.max(1, others / (past.others / past.cells + 1)),
    );
    const gain = count * Math.log(count / expected) - (count - expected);
    if (count < expected * BUMP.times || gain < BUMP.gain) continue;
    const stretch = { from: cell * width, until: (cell + 1) * width };
    if ((bumps.at(-1)?.until ?? Number.NEGATIVE_INFINITY) < stretch.from - width)
      bumps.push({ ...stretch, gain: 0, peak: 0, excess: 0, surging: [] });
    const bump = bumps.at(-1) as Bump;
    bump.until = stretch.until;
    bump.excess += count - expected;
    if (gain > bump.gain) Object.assign(bump, { gain, peak: stretch.from });
    if (count >= expected * times && gain >= SURGE.gain && index >= LEAST_PAST_CELLS) bump.surging.push(stretch);
  }
  return bumps;
}

/** A kind that has risen like this twice besides, or once at the same time of another day, is only bursty or has a cycle. */
function isHabit(bump: Bump, bumps: Bump[], width: number): boolean {
  const alike = bumps.filter((other) => other !== bump && other.gain >= bump.gain * ALIKE);
  const isDaysApart = (a: number, b: number): boolean => {
    const days = Math.round(Math.abs(a - b) / DAY_MS);
    return days > 0 && Math.abs(Math.abs(a - b) - days * DAY_MS) <= Math.max(width, HOUR_MS);
  };
  return (
    alike.length > 1 || alike.some(({ from, peak }) => isDaysApart(from, bump.from) || isDaysApart(peak, bump.peak))
  );
}

/** The size of the burst that an event typically comes in. The two largest may be surges, and are left out. */
function burstSize(bumps: Bump[], { total }: Series): number {
  const sizes = bumps.map(({ excess }) => excess).sort((a, b) => b - a);
  return sizes.slice(2).reduce((sum, size) => sum + size * size, 0) / total;
}

export interface SurgeOptions {
  scales: Scale[];
  /** When the kind's past begins. */
  start: number;
  learnsUntil: number;
  isWholeStream?: boolean;
}

/** Where a kind has far more events than its past allows, each time at the finest width that shows it. */
export function surgesOf(series: Series, { scales, start, learnsUntil, isWholeStream }: SurgeOptions): Stretch[] {
  const surges: Stretch[] = [];
  if (series.total < LEAST_EVENTS) return surges;
  let burst: number | undefined;
  for (const scale of scales) {
    const bumps = bumpsOf(series, scale, start, isWholeStream ? FLOOD_TIMES : SURGE.times);
    burst ??= burstSize(bumps, series);
    const least = burst * GAIN_FOR_BURSTS;
    const found = bumps
      .filter(({ gain }) => gain >= least)
      .filter((bump) => bump.surging.length > 0 && bump.peak >= learnsUntil && !isHabit(bump, bumps, scale.all.width))
      .flatMap(({ surging }) => surging)
      .filter((cell) => !surges.some((finer) => overlap(cell, finer)));
    surges.push(...found);
  }
  return surges.sort((a, b) => a.from - b.from);
}

export const overlap = (a: Stretch, b: Stretch): boolean => a.from < b.until && b.from < a.until;
