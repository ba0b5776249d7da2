import { startOf } from '../line.ts';
import { anyOf } from '../patterns.ts';
import { REDACTED } from '../read/redact.ts';
import { BREAK, type Event } from './event.ts';

/** Stands for what is a value by its look: a number, id, address, path or date. */
export const VALUE = '<n>';
/** Stands where a stream has shown that any word may. */
export const ANY = '<*>';

/** Stands between the shape of a message and that of each outcome. */
export const WITH = ' ¦ ';

const SHAPED_CHARS = 500;
const MAX_WORDS = 40;

/** Scripts with no spaces stay out of a word, or a number would take the whole sentence with it. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}ー';
const LETTERS = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_])+`;
const PLAIN_WORD = `${LETTERS}(?:[-./\\\\@+%'’]{1,2}${LETTERS})*`;
const CHUNK = new RegExp(`(?:(?<![\\w>])[-+/~]{1,2})?${PLAIN_WORD}/?`, 'gu');

const ADDRESSES = anyOf(
  [/\b[a-z]{2,12}:\/\/[^\s"']+/, /(?<![\w>])\/[^\s"',;)]*/, /\b[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{0,4}){2,7}(?![\w:])/],
  'g',
);
const LONG_RUN = /[A-Za-z0-9+][A-Za-z0-9+/]{15,}={0,2}/g;
const HTTP_STATUS =
  /((?<![a-z])(?:(?:http)?status(?:[ _.]?code)?|HTTP(?:\/[\d.]{1,3})?|responded(?: with)?|(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S{1,200}(?: (?:->|returned))?)["']?[ :=]{1,3})([1-5])\d\d\b(?![.,]\d| ?ms\b)/gi;
const BEFORE_EXIT_CODE = /\b(?:exit(?:ed)?(?: with)?(?:[ _](?:code|status))?|signal|errno)[ :=]{1,2}$/i;
const BEFORE_ERROR_CODE = /(?:error|fault|alarm|code)[ :=]{1,2}$/i;
const CALENDAR =
  /^(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|[AP]M)$/;
const LOOKS_LIKE_VALUE = /[\p{N}@\\]|\/.*[/.]|^[a-f]{6,}$/u;
const UNIT = /<n> ?(?:[nµum]?s|secs?|seconds?|min(?:ute)?s?|hours?|days?|[kKMGT]?i?B|bytes?)\b/g;
const VALUES_IN_A_ROW = /<n>(?:[ ,:;.|/-]{0,3}<n>)+/g;

/** A key whose value says what happened, and not to whom. */
const TELLING_KEY =
  'status|state|result|outcome|event|action|type|reason|error|err|msg|message|exception|code|operation';
const IS_TELLING_KEY = new RegExp(`(?:^|[._-])(?:${TELLING_KEY})$`, 'i');
const WORD = new RegExp(
  [
    '<(?:n|\\*|\\dxx)>',
    `(?<![\\p{L}>]|(?:${TELLING_KEY})"?[=:] ?)(?:"[^"]{0,200}"|'[^']{0,80}'(?!\\p{L}))`,
    // A name of several words takes the place of one.
    "(?<=[\\p{L}>][ =])\\p{Lu}[\\p{Ll}'’-]+(?: \\p{Lu}[\\p{L}'’-]+){1,3}(?![\\p{L}=])",
    PLAIN_WORD,
    `[${UNSPACED}]+`,
  ].join('|'),
  'gu',
);

/** Base 64 and its like have digits, or change case far more often than a name in camel case does. */
function looksEncoded(run: string): boolean {
  const count = (pattern: RegExp): number => run.match(pattern)?.length ?? 0;
  const capitals = count(/[A-Z]/g);
  return /\d/.test(run) ? capitals >= 3 : count(/[a-z][A-Z]/g) >= 3 && capitals * 3 > run.length;
}

function maskChunk(chunk: string, at: number, text: string): string {
  if (!LOOKS_LIKE_VALUE.test(chunk)) return CALENDAR.test(chunk) ? VALUE : chunk;
  if (text[at - 1] === '<' && /^\dxx$/.test(chunk)) return chunk;
  const follows = (before: RegExp): boolean => before.test(text.slice(Math.max(0, at - 24), at));
  const isCode = /^\d{1,3}$/.test(chunk)
    ? follows(BEFORE_EXIT_CODE)
    : /^[A-Z]{1,4}-?\d{1,5}$/.test(chunk) && follows(BEFORE_ERROR_CODE);
  return isCode ? chunk : VALUE;
}

/**
 * A message with its values masked. Unlike a symptom it keeps no number, but for the class of an HTTP status and the
 * code of an exit or an error: a stream prints every count and size that there is.
 */
export function shapeOf(message: string): string {
  const [first = ''] = startOf(message, SHAPED_CHARS).split(BREAK, 1);
  return first
    .replaceAll('¦', '|')
    .replaceAll(REDACTED, '0')
    .replace(LONG_RUN, (run) => (looksEncoded(run) ? '0' : run))
    .replace(HTTP_STATUS, '$1<$2xx>')
    .replace(ADDRESSES, (address) => (/^\/.*<\dxx>/.test(address) ? address : VALUE))
    .replace(CHUNK, maskChunk)
    .replace(UNIT, VALUE)
    .replace(VALUES_IN_A_ROW, VALUE)
    .replace(/\s+/g, ' ');
}

/** The shape of an event's message, and of each thing that its other fields or its trace say of what happened. */
export const shapeOfEvent = ({ message, outcomes, thrown }: Event): string =>
  [message, ...outcomes, ...(thrown ? [`exception=${thrown}`] : [])].map(shapeOf).join(WITH);

/** A shape or a kind without its outcomes. */
export const messageIn = (kind: string): string => kind.split(WITH, 1)[0] as string;

export const wordsOf = (shape: string): string[] => shape.match(WORD)?.slice(0, MAX_WORDS) ?? [];

export function withAnyAt(shape: string, positions: number[]): string {
  let position = 0;
  return shape.replace(WORD, (word) => (positions.includes(position++) ? ANY : word));
}

export const isTellingKey = (word: string): boolean => IS_TELLING_KEY.test(word);

const TELLING = anyOf(
  [
    /^<\dxx>$|exception|error|fail|corrupt|timeout|overflow|overheat|unauthori|unreach|unavail|unexpect|invalid/,
    /(?<![a-z])(?:denied|refused|rejected|declined|blocked|revoked|expired|exceeded|exhausted|aborted|killed|crash(?:ed)?|panic|fatal|critical|lost|missing|broken|stuck|full|forbidden|mismatch|tamper(?:ed)?|breach|leak|degraded|unhealthy|not|nan)(?![a-z])/,
    /^(?:log(?:in|out|on|off)|on|off|up|down|in|out|online|offline|start|stop|open|close|high|low|ok|success|hit|miss|(?:un)?lock(?:ed)?|(?:dis|en)abled)$/,
  ],
  'i',
);

/** A word that says how things went. It is never taken for a name, however many names have stood in its place. */
export const isTelling = (word: string): boolean => TELLING.test(word);
