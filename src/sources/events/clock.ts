import { BadInput } from '../../logs/bad-input.ts';
import { parseTime } from '../manifest-row.ts';
import type { Mapping } from './mapping.ts';

const DAY_MS = 86_400_000;
const QUARTER_HOUR_MS = 900_000;
const [EARLIEST, LATEST] = [Date.UTC(1980, 0), Date.UTC(2100, 0)];
/** Spreadsheets count days from the end of 1899. */
const SERIAL_OF_1970 = 25_569;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

const ISO = /^\d{4}-\d\d-(?:[01]\d|2[0-8])T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const NUMERIC_DATE = /^(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b,?(.*)$/;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d),?(.*)$/;
const DAY_AND_NAME = /^(?:[a-z]{3,9},? )?(\d\d?)[ ./-]{1,2}([a-z]{3})[a-z]{0,6}\.?[ /-](\d{4}|\d\d)\b,?(.*)$/i;
const NAME_AND_DAY = /^(?:[a-z]{3,9},? )?([a-z]{3})[a-z]{0,6}\.? (\d\d?)(?:,? (\d{4}))?(?: at| @|,)?( .*|)$/i;
const TIME_OF_DAY =
  /^(?:[T :](\d\d?)[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)?)? ?(?:(?:UTC|GMT)(?=[+-]))?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;

type Order = NonNullable<Mapping['dateOrder']>;
type Day = [year: string | undefined, month: string | number, day: string, rest: string];

/** Reads the times of one input, and learns from them whether its dates put the day or the month first. */
export class Clock {
  #order: Order | undefined;
  #previous: number | undefined;
  readonly #writtenAt: number;
  readonly #zone: Intl.DateTimeFormat | undefined;
  readonly #offsets = new Map<number, number>();

  /** `writtenAt` gives syslog's dates their year. */
  constructor({ dateOrder, timeZone }: Mapping, writtenAt: number) {
    this.#order = dateOrder;
    this.#writtenAt = writtenAt;
    this.#zone = timeZone ? new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }) : undefined;
  }

  get knowsOrder(): boolean {
    return this.#order !== undefined;
  }

  /** Epoch milliseconds, or nothing for a date such as 01/02/2026 while the order is not known. */
  read(text: string): number | undefined {
    const time = ISO.test(text) ? Date.parse(text) : this.#readSpelling(text.slice(0, 80).replace(/\s+/g, ' '));
    if (time === undefined || (time > EARLIEST && time < LATEST)) return time;
    const why = /^\d[.,]\d+E\+\d+$/i.test(text)
      ? 'is a time that a spreadsheet has rounded: format its column as text'
      : `is not a time${this.#order && NUMERIC_DATE.test(text) ? ` among ${this.#order} dates` : ''}: write it like 2026-02-25T09:14:00Z`;
    throw new BadInput(`"${text.slice(0, 40)}" ${why}`);
  }

  #readSpelling(text: string): number | undefined {
    if (/^\d{5}(?:[.,]\d+)?$/.test(text))
      return this.#fromLocal(Math.round((Number(text.replace(',', '.')) - SERIAL_OF_1970) * 86_400) * 1000);
    if (/^\d{15,19}$/.test(text)) return Number(text.slice(0, text.length > 16 ? -6 : -3));
    if (/^\d{9,13}(?:[.,]\d+)?$/.test(text)) return parseTime(text.replace(',', '.'));
    const day = this.#dayIn(text);
    if (day === 'ambiguous') return undefined;
    const time = day ? this.#timeOn(day) : Number.NaN;
    // What is left has a zone's name or the year at its end, as `date` prints it.
    return Number.isNaN(time) && /[a-z]{2} .{0,100}(?:[A-Z]T|\d{4})$/.test(text) ? parseTime(text) : time;
  }

  #dayIn(text: string): Day | 'ambiguous' | undefined {
    const monthOf = (name = ''): number => MONTHS.indexOf(name.toLowerCase()) + 1;
    const [, ...yearFirst] = YEAR_FIRST.exec(text) ?? [];
    if (yearFirst.length > 0) return yearFirst as Day;
    const named = DAY_AND_NAME.exec(text);
    if (named) return [named[3], monthOf(named[2]), named[1] as string, named[4] as string];
    const nameFirst = NAME_AND_DAY.exec(text);
    if (nameFirst) return [nameFirst[3], monthOf(nameFirst[1]), nameFirst[2] as string, nameFirst[4] as string];
    const [, first = '', separator, second = '', year, rest = ''] = NUMERIC_DATE.exec(text) ?? [];
    if (!year) return undefined;
    // Nobody who puts the month first writes dots.
    if (Number(first) > 12 !== Number(second) > 12 || separator === '.')
      this.#order ??= Number(second) > 12 ? 'month-first' : 'day-first';
    if (!this.#order && Number(first) !== Number(second) && Number(first) <= 12) return 'ambiguous';
    return this.#order === 'month-first' ? [year, first, second, rest] : [year, second, first, rest];
  }

  #timeOn([year, month, day, rest]: Day): number {
    const match = TIME_OF_DAY.exec(rest);
    if (!match) return Number.NaN;
    const [, hour = '0', minute = '00', second = '00', half, zone] = match;
    const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
    const inYear = (full: string | number): number => {
      const time = parseTime(`${full}-${month}-${day} ${hours}:${minute}:${second}${zone ?? ''}`);
      return zone ? time : this.#fromLocal(time);
    };
    return year ? inYear(year.length === 2 ? `20${year}` : year) : this.#inLikeliestYear(inYear);
  }

  /** The first date is the latest that is not in the future. Each one after it is the nearest to the one before. */
  #inLikeliestYear(inYear: (year: number) => number): number {
    const near = this.#previous ?? this.#writtenAt + 2 * DAY_MS - 183 * DAY_MS;
    const year = new Date(near).getUTCFullYear();
    for (const candidate of [year, year + 1, year - 1]) {
      const time = inYear(candidate);
      if (!(Math.abs(time - near) <= 183 * DAY_MS)) continue;
      this.#previous = time;
      return time;
    }
    return Number.NaN;
  }

  /** `local` is a time on the zone's clocks, written as if it were UTC. */
  #fromLocal(local: number): number {
    return this.#zone && !Number.isNaN(local) ? local - this.#offsetAt(local - this.#offsetAt(local)) : local;
  }

  #offsetAt(time: number): number {
    const key = Math.floor(time / QUARTER_HOUR_MS);
    if (!this.#offsets.has(key)) {
      const offset = /[+-]\d\d:\d\d/.exec(this.#zone?.format(time) ?? '')?.[0] ?? 'Z';
      this.#offsets.set(key, -Date.parse(`1970-01-01T00:00${offset}`));
    }
    return this.#offsets.get(key) as number;
  }
}
