import { BadInput } from '../../logs/bad-input.ts';
import type { Event } from '../../logs/events/event.ts';
import { clip } from '../../logs/line.ts';
import { visibleText } from '../../logs/read/terminal.ts';
import { parseExactly } from '../exact-json.ts';
import { Clock } from './clock.ts';
import { CsvRows } from './csv.ts';
import { type Draft, FieldReader, flatten } from './fields.ts';
import { isLogfmt, logfmtFields } from './logfmt.ts';
import type { Fields, Mapping, Row } from './mapping.ts';
import { isSyslog, syslogFields } from './syslog.ts';
import { continues, extend, isOfATrace } from './traces.ts';

/** A title, notes or broken lines may stand above the first line that shows the format. */
const LEADING_LINES = 20;
/** A message may run on for this many lines before its stack trace begins. */
const LINES_BEFORE_A_TRACE = 20;
/** Nothing, an array's bracket, or a remark of journalctl's such as `-- Boot 1f3a --`. */
const NO_RECORD = /^\s*(?:[[\]]\s*)?$|^-- .* --$/;
const MAP_IT = 'in the config file (docs/events.md)';

function jsonFields(line: string): Fields {
  const text = line.trim().replace(/,$/, '');
  let value: unknown;
  try {
    value = parseExactly(text);
  } catch {
    // The parser's own message quotes the row, which may hold a secret.
    throw new BadInput(`not valid JSON${text.startsWith('{') && !text.endsWith('}') ? ': the row ends early' : ''}`);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw new BadInput('a row must be one JSON object');
  return flatten(value);
}

/** The formats with a record on each line, and how such a line begins. */
const LINE_FORMATS = {
  json: { begins: (line: string): boolean => /^\{\s*"/.test(line), fieldsOf: jsonFields },
  syslog: { begins: isSyslog, fieldsOf: syslogFields },
  logfmt: { begins: isLogfmt, fieldsOf: logfmtFields },
};
type LineFormat = keyof typeof LINE_FORMATS;

export interface ReaderOptions {
  mapping: Mapping;
  /** When the file was last written. A live stream has none, and there an event with no time gets that of its arrival. */
  writtenAt?: number | undefined;
  onBadRow(error: BadInput): void;
}

/** Lines of JSON, CSV, syslog or logfmt to events. A bad row fails alone; what is wrong with the whole input is thrown. */
export class EventReader {
  readonly #options: ReaderOptions;
  readonly #fields: FieldReader;
  readonly #clock: Clock;
  #format: LineFormat | CsvRows | undefined;
  #leading: string[] = [];
  #n = 0;
  #events: Event[] = [];
  /** Events whose dates read either way, until one shows whether the day or the month comes first. */
  #undated: Draft[] = [];
  #hasSeenTime = false;
  /** The last of the events, while a stack trace may yet follow it. */
  #growing: Event | undefined;
  /** The rows since the last event that begin none, until one shows that they are its trace. */
  #strays: { n: number; line: string }[] = [];
  #isInTrace = false;

  constructor(options: ReaderOptions) {
    const { mapping, writtenAt = Date.now() } = options;
    this.#options = options;
    this.#fields = new FieldReader(mapping);
    this.#clock = new Clock(mapping, writtenAt);
    this.#format = mapping.format === 'csv' ? undefined : mapping.format;
  }

  /** How many events there are to take. */
  get ready(): number {
    return this.#events.length - (this.#growing ? 1 : 0);
  }

  /** Whether something is held back until the next event or `settle`. */
  get isWaiting(): boolean {
    return this.#growing !== undefined || this.#strays.length > 0;
  }

  /** Takes the last event to be whole. */
  settle(): void {
    this.#refuseStrays();
    this.#growing = undefined;
    this.#isInTrace = false;
  }

  push(raw: string): void {
    const line = raw.replace(/^\ufeff|\r$/g, '');
    if (this.#format) this.#read(++this.#n, line);
    // Excel for the Mac ends lines with a carriage return alone.
    else if (line.includes('\r')) for (const each of line.split('\r')) this.push(each);
    else this.#findFormat(++this.#n, line);
  }

  /** `isOpen` says that the last line had no newline. */
  end({ isOpen = false } = {}): void {
    if (!this.#format && this.#leading.some((line) => line.trim())) throw this.#unknownFormat();
    if (this.#format instanceof CsvRows) for (const row of this.#format.end()) this.#take(row);
    this.settle();
    const last = this.#events.at(-1);
    if (last?.n === this.#n && isOpen && this.#format !== 'json') last.isOpen = true;
  }

  /** The events read since the last call. */
  take(): Event[] {
    return this.#events.splice(0, this.ready);
  }

  /** Throws if dates still wait for their order. */
  refuseUndated(): void {
    const [first] = this.#undated;
    const fix = `Set "dateOrder" to "day-first" or "month-first" ${MAP_IT}`;
    if (first) throw new BadInput(`"${first.when}" is ambiguous: it could be day or month first. ${fix}`, first.n);
  }

  #findFormat(n: number, line: string): void {
    const { mapping, writtenAt } = this.#options;
    const header = (): CsvRows | undefined => CsvRows.under(line, mapping, writtenAt === undefined ? 'any' : 'time');
    const text = visibleText(line).trimStart();
    const formats = mapping.format ? [] : (Object.keys(LINE_FORMATS) as LineFormat[]);
    this.#format = formats.find((format) => LINE_FORMATS[format].begins(text)) ?? header();
    if (this.#format instanceof CsvRows) return;
    if (line.trim() || this.#leading.length > 0) this.#leading.push(line);
    if (this.#format)
      for (const [at, held] of this.#leading.entries()) this.#read(n + 1 + at - this.#leading.length, held);
    else if (this.#leading.length > LEADING_LINES) throw this.#unknownFormat();
  }

  #unknownFormat(): BadInput {
    const first = this.#leading[0]?.trim() ?? '';
    if (/^[[{]/.test(first) && !/^\[\w/.test(first))
      return new BadInput(`JSON must have one object on each line, as "jq -c '.[]'" writes it`);
    return new BadInput(
      `"${clip(first, 80)}" is neither JSON, syslog, logfmt nor a CSV header with a time column. If a column has the time, name it as "time" ${MAP_IT}`,
    );
  }

  #read(n: number, line: string): void {
    const format = this.#format as LineFormat | CsvRows;
    if (format instanceof CsvRows) for (const row of format.push(n, line)) this.#take(row);
    else if (!NO_RECORD.test(line.slice(0, 200))) {
      const { begins, fieldsOf } = LINE_FORMATS[format];
      const text = format === 'json' ? line : visibleText(line);
      if (format === 'json' || begins(text.trimStart())) this.#alone(n, () => this.#add(n, fieldsOf(text.trimStart())));
      else this.#takeStray(n, text);
    }
  }

  #takeStray(n: number, line: string): void {
    this.#strays.push({ n, line });
    const wasInTrace = this.#isInTrace;
    this.#isInTrace ||= isOfATrace(line);
    if (!this.#isInTrace && this.#strays.length > LINES_BEFORE_A_TRACE) this.settle();
    if (!this.#isInTrace) return;
    const strays = this.#strays.splice(0);
    if (this.#growing) for (const stray of strays) extend(this.#growing, this.#fields.clean(stray.line));
    else if (!wasInTrace)
      this.#options.onBadRow(new BadInput('a stack trace with no event just before it', strays[0]?.n));
  }

  #refuseStrays(): void {
    const why = this.#format === 'syslog' ? 'it starts with no time' : 'it starts with no name=value pairs';
    for (const { n } of this.#strays.splice(0))
      this.#options.onBadRow(new BadInput(`not a line of ${this.#format}: ${why}`, n));
  }

  #take(row: Row | BadInput): void {
    if (row instanceof BadInput) this.#options.onBadRow(row);
    else this.#alone(row.n, () => this.#add(row.n, row.fields));
  }

  #alone(n: number, read: () => void): void {
    try {
      read();
    } catch (error) {
      // Nesting can be too deep for the stack.
      if (!(error instanceof BadInput || error instanceof RangeError)) throw error;
      this.#options.onBadRow(new BadInput(error instanceof BadInput ? error.message : 'nested too deeply', n));
    }
  }

  #add(n: number, fields: Fields): void {
    const last = this.#growing;
    this.settle();
    const draft = this.#fields.read(n, fields);
    this.#hasSeenTime ||= draft.when !== '';
    if (!draft.when && this.#options.writtenAt !== undefined) {
      const names = clip(fields.map(([name]) => name).join(', '), 100);
      throw new BadInput(
        this.#hasSeenTime ? 'it has no time' : `no time among ${names}. Name its field as "time" ${MAP_IT}`,
      );
    }
    if (!draft.message) throw new BadInput('it has no message, and no other field to tell its kind by');
    const time = draft.when ? this.#clock.read(draft.when) : Date.now();
    if (this.#clock.knowsOrder)
      for (const held of this.#undated.splice(0))
        this.#alone(held.n, () => this.#events.push({ ...held, time: this.#clock.read(held.when) as number }));
    if (time === undefined) return void this.#undated.push(draft);
    const event = { ...draft, time };
    const isNextLine = last !== undefined && continues(last, event);
    if (isNextLine) extend(last, event.message);
    else this.#events.push(event);
    this.#growing = isNextLine ? last : event;
  }
}
