import { parseTime } from '../sources/manifest-row.ts';
import { UsageError } from './flags.ts';

const HOURS: Record<string, number> = { m: 1 / 60, h: 1, d: 24, w: 168 };
const SPAN = /^(\d{1,5}(?:\.\d+)?) ?(m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)?(?: ago)?$/;

/** A span back from now, in days unless it says otherwise, or a time. */
export function parseSince(given: string, now = Date.now()): number {
  const text = given.trim();
  const [, amount, unit = 'd'] = SPAN.exec(text.toLowerCase()) ?? [];
  const time = amount ? now - Number(amount) * (HOURS[unit.charAt(0)] ?? 0) * 3_600_000 : parseTime(text);
  if (time < now) return Math.max(0, Math.round(time));
  throw new UsageError(
    `--since takes a span such as 12h, 30d or 2w, or a past date such as 2026-02-25, not "${given}".`,
  );
}
