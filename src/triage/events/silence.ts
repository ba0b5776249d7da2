import { DAY_MS } from '../history.ts';
import { HOUR_MS } from './episode.ts';
import type { Series } from './series.ts';
import type { Stretch } from './surges.ts';

/** A silence lacks this many events, and lasts this many times as long as any other pause of its kind. */
const LEAST_MISSING = 40;
const TIMES_THE_USUAL_PAUSE = 4;
const LEAST_MS = HOUR_MS / 2;
const LONGEST_USUAL_PAUSE_MS = 2 * HOUR_MS;
/** Of a gap in the whole stream, no more than this counts against a kind. */
const COUNTED_GAP_MS = HOUR_MS / 4;

/**
 * Where a kind that has come steadily for a day and a night stops, while its stream goes on. One that rests at night
 * may rest on Sunday too, so it is never missed.
 */
export function silenceOf(series: Series, all: Series): Stretch | undefined {
  if (series.total < LEAST_MISSING) return undefined;
  const born = series.start;
  const pauses: (Stretch & { ms: number; missing: number })[] = [];
  const past = { ms: 0, own: 0, others: 0 };
  let pause = { from: born, ms: 0, others: 0 };
  let previous = born - all.width;
  const endPause = (until: number): void => {
    const missing = past.own * Math.min(pause.ms / past.ms, pause.others / past.others);
    if (pause.ms > 0) pauses.push({ ...pause, until, missing });
  };
  for (const [bucket, total] of all.counts) {
    const [time, own] = [bucket * all.width, series.at(bucket)];
    if (time < born) continue;
    const ms = Math.min(time - previous, Math.max(all.width, COUNTED_GAP_MS));
    previous = time;
    if (own === 0) {
      pause.ms += ms;
      pause.others += total;
      continue;
    }
    endPause(time);
    past.ms += pause.ms + ms;
    past.others += pause.others + total - own;
    past.own += own;
    pause = { from: time + all.width, ms: 0, others: 0 };
  }
  endPause(previous + all.width);
  const [longest, next] = pauses.sort((a, b) => b.ms - a.ms);
  const usual = next?.ms ?? 0;
  const isSilence =
    longest &&
    longest.from - born >= DAY_MS &&
    longest.missing >= LEAST_MISSING &&
    usual <= LONGEST_USUAL_PAUSE_MS &&
    longest.ms >= Math.max(LEAST_MS, usual * TIMES_THE_USUAL_PAUSE);
  return isSilence ? { from: longest.from, until: longest.until } : undefined;
}
