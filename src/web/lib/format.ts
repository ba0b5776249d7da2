export { count, dollars, percent, plural, rate, someOf } from '../../app/figures.ts';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

type Time = string | number;

export function compact(exact: number): string {
  const amount = Number(exact.toPrecision(3));
  const [size, unit] = (
    [
      [1e9, 'B'],
      [1e6, 'M'],
      [1e3, 'k'],
    ] as const
  ).find(([least]) => amount >= least) ?? [1, ''];
  return `${Number((amount / size).toPrecision(3))}${unit}`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  const pair = (large: number, small: number, [first, second]: string): string =>
    `${Math.floor(large)}${first}${small >= 1 ? ` ${Math.floor(small)}${second}` : ''}`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return pair(whole / 60, whole % 60, 'ms');
  return pair(whole / 3600, whole < 100 * 3600 ? (whole % 3600) / 60 : 0, 'hm');
}

/** Dates and times are in UTC, as are the days that jobs are counted in. */
export function day(time: Time): string {
  const date = new Date(time);
  return `${MONTHS[date.getUTCMonth()]} ${date.getUTCDate()}`;
}

export const clock = (time: Time): string => new Date(time).toISOString().slice(11, 16);

const yearOf = (time: Time): number => new Date(time).getUTCFullYear();
const date = (time: Time): string => day(time) + (yearOf(time) === yearOf(Date.now()) ? '' : `, ${yearOf(time)}`);

export const moment = (time: Time): string => `${date(time)}, ${clock(time)} UTC`;

export function ago(time: Time): string {
  const ms = Date.now() - new Date(time).getTime();
  if (ms > 30 * DAY_MS || ms < -HOUR_MS) return date(time);
  if (ms >= DAY_MS) return `${Math.floor(ms / DAY_MS)}d ago`;
  if (ms >= HOUR_MS) return `${Math.floor(ms / HOUR_MS)}h ago`;
  return ms >= 60_000 ? `${Math.floor(ms / 60_000)}m ago` : 'just now';
}

export const shortCommit = (commit: string): string => commit.slice(0, 7);

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const sumOf = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((sum, item) => sum + of(item), 0);
