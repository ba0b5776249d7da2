import { anyOf } from './patterns.ts';

const MASKED_CHARS = 1000;

/** Where CI systems check a project out. The path below is the same on every runner. */
const WORKSPACE = anyOf(
  [
    /(?:\/(?:home|Users)\/runner\/work|\b[A-Z]:\/a|\/__w|(?:\/[\w.-]{1,60}){0,6}\/_work)\/[\w.-]+\/[\w.-]+\//,
    /\/github\/workspace\//,
    /\/(?:home|Users)\/travis\/build\/[\w.-]+\/[\w.-]+\//,
    /(?:\/[\w.-]{1,60}){0,6}\/buildkite(?:-agent)?\/builds\/[\w.-]+\/[\w.-]+\/[\w.-]+\//,
    /(?:\/[\w.-]{1,60}){0,6}\/workspace\/[\w.@-]+\//,
    /(?:\b[A-Z]:)?(?:\/[\w.-]{1,60}){0,3}\/builds\/(?:[\w-]+\/\d+\/)?[\w.-]+\/[\w.-]+\//,
  ],
  'g',
);

/** A refused connection to Postgres and one to Redis are different causes. Other ports are picked at random. */
const SERVICE_PORTS = new Set([
  '1433',
  '1521',
  '2181',
  '3306',
  '4444',
  '5432',
  '5672',
  '6379',
  '9092',
  '9200',
  '11211',
  '27017',
]);

type Mask = [RegExp, string | ((match: string, ...rest: never[]) => string)];

const maskPort = (_: string, host = '', port = ''): string =>
  `${host}${SERVICE_PORTS.has(port) || Number(port) < 1024 ? `p${port}` : '<port>'}`;

/** Three separate runs of digits set a generated id apart from a name such as `utf8ToBase64`. */
const maskIfGenerated = (word: string): string =>
  (/^(?=.*[a-f])(?=.*\d)[0-9a-f]+$/i.test(word) && !/^[A-Z]{1,2}\d+$/.test(word)) || /\d[a-z]+\d+[a-z]+\d/i.test(word)
    ? '<id>'
    : word;

/** What stands before a long number that names an error or an advisory: `ORA-00942`, `SQLSTATE 23505`. */
const BEFORE_CODE =
  /\b[A-Z]{2,8}-(?:\d{4}-)?$|(?:sqlstate|sql state|[cC]ode|errno|[eE]rror|ERROR|SQLSTATE|SQLState|status|Msg)["']?[ :=[(#-]{1,4}["']?$/;

const COMPARED = /^(?:[-+] )?(?:Expected|Received|expected|actual|left|right|got|want) ?:/;

const maskUnlessCode = (number: string, at: number, text: string): string =>
  number.length <= 9 && (COMPARED.test(text) || BEFORE_CODE.test(text.slice(Math.max(0, at - 20), at)))
    ? number
    : '<n>';

/** Noise that even a test's name can hold. */
const NAME_MASKS: Mask[] = [
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi, '<id>'],
  [/\b0x(?![c8]0[0-9a-f]{6}\b)[0-9a-f]{6,}\b/gi, '<address>'], // 0xC0000005 and the like are Windows error codes
  [/(?<=[\w;$])@[0-9a-f]{5,8}\b/g, '@<id>'],
  [
    /(?:\/private)?\/var\/folders\/[\w+-]+\/[\w+-]+\/T\/|(?:\b[A-Z]:)?(?:\/[\w.~-]{1,60}){0,6}\/(?:_temp|Temp)\//g,
    '/tmp/',
  ],
  [/\/tmp\/(?:pytest-of-\w+\/)?[^\s/'"`:,)\]]+/g, '<tmp>'],
];

const MASKS: Mask[] = [
  [
    /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d{1,4},? (?:\d{4} )?\d\d?:\d\d:\d\d(?: [A-Z]{2,4})?(?: \d{4})?/g,
    '<time>',
  ],
  [
    /(?<!\d)\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d[:_-]\d\d(?:[:_-]\d\d)?(?:[.,_]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?)?(?!\d)/g,
    '<time>',
  ],
  [/(?<![\w.:])\d\d?:\d\d:\d\d(?:[.,]\d+)?\b|\b\d\d:\d\d\.\d+\b/g, '<time>'],
  ...NAME_MASKS,
  [
    /(?<![\w.])(?:\d+ ?(?:h|m|min) ?){0,2}\d+(?:[.,]\d+)? ?(?:[nµum]?s|secs?|(?:milli|micro|nano)?seconds?|min(?:ute)?s?|millis)\b/gi,
    '<duration>',
  ],
  [/(?<![\w.])\d+(?:\.\d+)? ?(?:[kKMGT]i?B|bytes)\b/g, '<size>'],
  [
    /((?:localhost|\d\.\d{1,3}\.\d{1,3}\.\d{1,3}|\[[0-9a-f:]{2,39}\]|::1?|:\/\/[\w.-]{1,200}|tcp6? ):|\bport[ =:]{1,2}|127\.0\.0\.1', )(\d{2,5})\b/gi,
    maskPort,
  ],
  [
    /(?<![\w.-])(?!127\.0\.0\.1\b|0\.0\.0\.0\b)(?:\d{1,3}\.){3}\d{1,3}(?![\w-]|\.\d)|\b[0-9a-f]{4}:[0-9a-f]{1,4}:[0-9a-f:]{3,30}/g,
    '<ip>',
  ],
  [
    /(\.[A-Za-z]\w{0,9}|Makefile|Dockerfile|<anonymous>|node:[\w/]{1,60})(?::\d+(?::\d+)?|:\[\d+,\d+\]| ?\(\d+, ?\d+(?:,\d+,\d+)?\)|:\(\d+(?:, ?\d+)?\))/g,
    '$1',
  ],
  [/^\d+:\d+\b|\[\d+\/\d+\]|^\d+ × | \(from versions: .*/g, ''],
  [/(?<=: line \d{1,6}:) +\d+(?= [A-Z])/g, ''], // the process that a shell saw die
  [/(?<=\bpool-)\d+(?=-thread)/g, '<n>'],
  [/(?<=<id>::)\w{20,}|(?<=[a-z]-)[bcdf\d]{8,10}-[bcdfghj-np-tv-z2-9]{5}\b/g, '<id>'], // BuildKit's refs, Kubernetes' pods
  [
    /\b(lines?|col(?:umn)?|pid|tid|process|goroutine|thread|worker|attempt|retry|try|seed|offset|position|node(?=:))([ :=#-]{1,3})\d+(?:\/\d+)?/gi,
    '$1$2<n>',
  ],
  [/(thread '[^']{1,200}') \(\d+\)|==\d+==|\[gw\d+\]/g, '$1'],
  [
    /\b((?:request|trace|correlation|session|run|build|job|container|call)[ _-]?id["']?[ :=]{1,3}["']?)[\w:.-]{4,}/gi,
    '$1<id>',
  ],
  [/(?<![A-Za-z0-9])(?=[A-Za-z]*\d)[A-Za-z0-9]{7,}/g, maskIfGenerated],
  [/(?<![A-Za-z\d#]|\d\.)\d{5,}(?:\.\d+)?|(?<![\w.])\d+\.\d{4,}(?![.\d])/g, maskUnlessCode],
];

function applyMasks(text: string, masks: Mask[]): string {
  let masked = withoutWorkspace(text.slice(0, MASKED_CHARS).trim());
  for (const [pattern, mask] of masks) masked = masked.replace(pattern, mask as string);
  return masked.replace(/\s+/g, ' ').trim();
}

/** Makes paths relative to the checkout, with forward slashes. */
export function withoutWorkspace(text: string): string {
  const slashed = text.includes('\\') ? text.replace(/(?<=\b[A-Z]:|[\w\\]\w)\\{1,2}(?=[\w.@]{2}|\w\\)/g, '/') : text;
  return slashed.includes('/') ? slashed.replace(WORKSPACE, '').replaceAll('file://', '') : slashed;
}

/**
 * Removes what differs between two runs of one fault: times, ids, temporary paths, ports and line numbers.
 * Small numbers stay, since they tell causes apart: HTTP 429 from 503, exit 137 from 1, one version from the next.
 */
export function mask(text: string): string {
  return applyMasks(text, MASKS);
}

/** Masks a test's name, where numbers and dates are parameters that set it apart from its siblings. */
export function maskName(name: string): string {
  return applyMasks(name, NAME_MASKS).replace(/(\.[A-Za-z]\w{0,9}):\d+(?::\d+)?/g, '$1');
}
