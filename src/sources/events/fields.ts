import { BadInput } from '../../logs/bad-input.ts';
import { isCardCode, withoutCards } from '../../logs/events/cards.ts';
import { BREAK, type Event, type Level, NO_SOURCE } from '../../logs/events/event.ts';
import { clip } from '../../logs/line.ts';
import { isSecretField, REDACTED, Redactor, redactText } from '../../logs/read/redact.ts';
import { redactJson } from '../../logs/read/redact-json.ts';
import { visibleText } from '../../logs/read/terminal.ts';
import type { Fields, Mapping } from './mapping.ts';

const SOURCE_CHARS = 200;
const MAX_DEPTH = 32;

/** Best first, and without case or punctuation. */
const USUAL = {
  time: 'timestamp time ts datetime eventtime timegenerated timeutc timestamputc realtimetimestamp timeunixnano asctime createdat created occurredat loggedat date t when',
  source:
    'source service servicename app appname application syslogidentifier program component logger loggername device deviceid sensor host hostname',
  level: 'level levelname severity severitytext loglevel lvl priority sev',
  message: 'message msg body text log line description summary event eventname eventtype action',
};
type Role = keyof typeof USUAL;
const ROLES = Object.keys(USUAL) as Role[];

const LEVELS: [RegExp, Level][] = [
  // One digit is syslog's scale, and tens are pino's and Bunyan's.
  [/^(?:fatal|crit(?:ical)?|emerg(?:ency)?|alert|panic|f|[012]|60)$/i, 'fatal'],
  [/^(?:err(?:or)?|severe|high|e|3|50)$/i, 'error'],
  [/^(?:warn(?:ing)?|medium|w|4|40)$/i, 'warn'],
  [/^(?:info(?:rmation(?:al)?)?|notice|low|i|[56]|30)$/i, 'info'],
  [/^(?:debug|trace|verbose|fine|d|7|[12]0)$/i, 'debug'],
];

function levelOf(text: string): Level | undefined {
  const word = text.normalize('NFKC').replace(/^[[<]|[\]>.:!]$/g, '');
  return LEVELS.find(([pattern]) => pattern.test(word))?.[1];
}

/** Fields that say what happened. Not `country_code` or `device.type`, which say to whom. */
const OUTCOME =
  /(?:^|\.)(?:(?:http_?)?status(?:_?code)?|result|outcome|action|reason)$|^(?:state|type|event(?:_?(?:type|name))?|(?:err(?:or)?|exception)(?:[._]?(?:type|name|code|message))?)$/i;

const folded = (name: string): string => name.toLowerCase().replace(/\(.{0,20}\)|[^\p{L}\p{N}]/gu, '');

/** For each role, the positions of the fields that fill it. */
type Layout = Record<Role, number[]>;

function layoutOf(names: string[], mapping: Mapping): Layout {
  const known = names.map(folded);
  const taken = new Set(ROLES.flatMap((role) => mapping[role]?.map(folded) ?? []));
  const positionsOf = (role: Role): number[] => {
    const usual = USUAL[role].split(' ').find((name) => known.includes(name) && !taken.has(name)) ?? [];
    const mapped = mapping[role]?.map(folded).filter((name) => known.includes(name)) ?? [];
    // A spreadsheet may have the day in one column and the time of day in the next.
    const names = mapped.length > 0 ? mapped : usual === 'time' && known.includes('date') ? ['date', usual] : [usual];
    return names.flat().map((name) => known.indexOf(name));
  };
  return Object.fromEntries(ROLES.map((role) => [role, positionsOf(role)])) as Layout;
}

/** How many of these names are those of a time, source, level or message. */
export const rolesAmong = (names: string[], mapping: Mapping): Role[] =>
  Object.entries(layoutOf(names, mapping)).flatMap(([role, { length }]) => (length > 0 ? [role as Role] : []));

const isByte = (item: unknown): boolean => Number.isInteger(item) && (item as number) >= 0 && (item as number) < 256;

/** Nested objects become names with dots. */
export function flatten(value: object, prefix = '', depth = 0): Fields {
  if (depth > MAX_DEPTH) throw new BadInput(`nested deeper than the limit of ${MAX_DEPTH}`);
  // The journal gives a message as its bytes if it has a colour or another control character in it.
  if (prefix === 'MESSAGE.' && Array.isArray(value) && value.every(isByte))
    return [['MESSAGE', Buffer.from(value).toString()]];
  // Pairs such as {"name": "password", "value": "…"} are secrets only as a whole.
  const whole = 'value' in value || Array.isArray(value) ? (redactJson(value, [prefix.slice(0, -1)]) as object) : value;
  if (Array.isArray(whole)) return [[prefix.slice(0, -1), JSON.stringify(whole)]];
  return Object.entries(whole).flatMap(([name, inner]): Fields => {
    if (inner === null || inner === undefined) return [];
    return typeof inner === 'object'
      ? flatten(inner, `${prefix}${name}.`, depth + 1)
      : [[prefix + name, String(inner)]];
  });
}

/** A carriage return inside a value is no redrawn line, and what stands before it must stay. */
const oneLine = (text: string, redactor?: Redactor): string =>
  withoutCards(redactText(text.toWellFormed().replace(/\r\n?/g, '\n'), { clean: visibleText, redactor }))
    .trim()
    .replaceAll('\n', BREAK);

/** An event whose time has yet to be read. */
export type Draft = Omit<Event, 'time'> & { when: string; isIndented: boolean };

/** Finds time, source, level and message among a record's fields. */
export class FieldReader {
  readonly #mapping: Mapping;
  /** A private key may run over the messages of many records. */
  readonly #redactor = new Redactor();
  #names = '';
  #layout: Layout = { time: [], source: [], level: [], message: [] };

  constructor(mapping: Mapping) {
    this.#mapping = mapping;
  }

  /** A message, or a line that goes on with one, clean and redacted. */
  clean(text: string): string {
    return oneLine(text, this.#redactor);
  }

  read(n: number, fields: Fields): Draft {
    const names = fields.map(([name]) => name);
    if (names.join('\n') !== this.#names)
      [this.#names, this.#layout] = [names.join('\n'), layoutOf(names, this.#mapping)];
    const layout = this.#layout;
    const values = fields.map(([name, value]) => {
      const isSecret = value !== '' && (isCardCode(name) || name.split('.').some((part) => isSecretField(part, value)));
      return isSecret ? REDACTED : value.trim();
    });
    const valuesOf = (role: Role): string[] => layout[role].flatMap((at) => values[at] || []);
    const level = levelOf(valuesOf('level').join());
    const used = [...layout.time, ...layout.source, ...layout.message, ...(level ? layout.level : [])];
    const outcomes: string[] = [];
    const others = values.flatMap((value, at) => {
      const text = used.includes(at) ? '' : oneLine(value);
      if (text && OUTCOME.test(names[at] as string)) outcomes.push(`${oneLine(names[at] as string)}=${text}`);
      return text ? [`${oneLine(names[at] as string)}=${/\s/.test(text) ? `"${text}"` : text}`] : [];
    });
    const message = this.clean(valuesOf('message').join(' '));
    const times = valuesOf('time');
    return {
      n,
      when: /^\d{4}-.{6}\d\d:|^\d{9}/.test(times.at(-1) ?? '') ? (times.at(-1) as string) : times.join(' '),
      source: clip(oneLine(valuesOf('source').join(' ')), SOURCE_CHARS) || NO_SOURCE,
      level: level ?? 'info',
      // With no message, the other fields are all that there is to tell kinds by.
      message: message || others.join(' '),
      details: message ? others.join(' ') : '',
      outcomes: message ? outcomes : [],
      isIndented: /^\s/.test(fields[layout.message[0] ?? -1]?.[1] ?? ''),
    };
  }
}
