import { DAY_MS } from '../history.ts';
import { HOUR_MS } from './episode.ts';
import type { Series } from './series.ts';
import type { Stretch } from './surges.ts';

/** A silence lacks this many events, and lasts this many times as long as any other pause of its kind. */
const LEAST_MISSING = 40;
const TIMES_THE_USUAL_PAUSE = 4;
const LEAST_MS = HOUR_MS / 2;

/**
 * Where a kind that has come steadily for a day and a night stops, while its stream goes on. One that rests at night
 * may rest on Sunday too, so it is never missed. Time in which the whole stream is down doesn't count.
 */
export function silenceOf(series: Series, all: Series): Stretch | undefined {
  if (series.total < LEAST_MISSING) return undefined;
  const born = series.timeOf(1);
  const pauses: (Stretch & { buckets: number; missing: number })[] = [];
  const past = { buckets: 0, own: 0, all: 0 };
  let pause = { from: born, buckets: 0, others: 0 };
  const endPause = (until: number): void => {
    const missing = past.own * Math.min(pause.buckets / past.buckets, pause.others / past.all);
    if (pause.buckets > 0) pauses.push({ ...pause, until, missing });
  };
  for (const [bucket, total] of all.counts) {
    const time = bucket * all.width;
    if (time < born) continue;
    if (series.at(bucket) === 0) {
      pause.buckets++;
      pause.others += total;
      continue;
    }
    endPause(time);
    past.buckets += pause.buckets + 1;
    past.all += pause.others + total;
    past.own += series.at(bucket);
    pause = { from: time + all.width, buckets: 0, others: 0 };
  }
  endPause(all.timeOf(all.total) + all.width);
  const [longest, next] = pauses.sort((a, b) => b.buckets - a.buckets);
  const usual = (next?.buckets ?? 0) * all.width;
  const isSilence =
    longest &&
    longest.from - born >= DAY_MS &&
    longest.missing >= LEAST_MISSING &&
    usual <= 2 * HOUR_MS &&
    longest.buckets * all.width >= Math.max(LEAST_MS, usual * TIMES_THE_USUAL_PAUSE);
  return isSilence ? { from: longest.from, until: longest.until } : undefined;
}
