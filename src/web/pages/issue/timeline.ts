import type { Finding } from '../../api/types.ts';
import { DAY_MS, day, moment } from '../../lib/format.ts';
import type { Drawing } from '../../ui/plot.ts';

/** With fewer slots, one bar would stand for the whole chart. */
const MIN_SLOTS = 8;

/** The time axis of an issue's chart, with its onset and any more marks, and a heading for each bucket. */
export function timelineOf(
  buckets: { time: string }[],
  slot: number,
  onset: Finding['onset'] | undefined,
  more: Drawing['marks'] = [],
): Pick<Drawing, 'x' | 'slot' | 'marks'> & { headings: string[] } {
  const starts = buckets.map(({ time }) => Date.parse(time));
  const end = (starts.at(-1) ?? 0) + slot;
  const start = Math.min(starts[0] ?? 0, end - MIN_SLOTS * slot);
  const marks = [...(onset ? [{ x: Date.parse(onset.time), label: 'Onset', colour: 'text' } as const] : []), ...more];
  // A day's label belongs under the middle of its bar, and an hour's at its start.
  const shift = slot === DAY_MS ? slot / 2 : 0;
  return {
    x: { unit: 'time', values: starts.map((time) => time + slot / 2 - shift), range: [start - shift, end - shift] },
    slot,
    marks: marks.filter(({ x = 0 }) => x >= start && x <= end).map(({ x = 0, ...mark }) => ({ ...mark, x: x - shift })),
    headings: starts.map(slot === DAY_MS ? day : moment),
  };
}
