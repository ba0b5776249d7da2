import { isFrame } from '../../logs/structure/frames.ts';
import { fingerprintOf, type Symptom } from '../../logs/symptoms/symptom.ts';
import { networkFaultIn } from '../outage.ts';

/** The ways in which code can tell that two symptoms have one cause, each with how it is put to people. */
export const LIKENESSES = {
  versions: 'differs only in versions, counters or paths',
  origin: 'the same error from the same shared code, in another test',
  outage: 'the same outside host failed the same way',
} as const;
export type Likeness = keyof typeof LIKENESSES;

/** Comparisons of values, where a number or a version is the very thing that went wrong. */
const ASSERTION =
  /assert(?!j)|\bexpect(?:ed)?\s*[:(<]|ComparisonFailure|\b(?:Received|got|want|left|right|actual):|but (?:was|got)\b/i;
/** The runner stopped the test, so its stack shows only where it happened to be. */
const STOPPED = /test timed out/i;
/** Here the very version is what is wrong. */
const NO_SUCH_VERSION =
  /not found|No matching|notarget|find a version|manifest unknown|no such (?:version|tag)|Could not find (?:artifact|[\w.-]+:)|unknown revision/i;
const ANSWERED = /\b(?:status|HTTP)\b.{0,12}\b[45]\d\d\b|\b[45]\d\d (?:Server|Client) Error/i;
const TIMED_OUT = /time(?:d)?[ -]?out/i;
const MIN_MESSAGE_WORDS = 5;

/** A major version stays, since it marks a break. */
const DRIFTING: [RegExp, string][] = [
  [
    /(?<![A-Za-z\d.])(?:(?<=\w[@:/-]|[=~^]=)|(?=v|\d+\.\d+\.\d|\d{3,}\.))v?(?:(\d\d?)|\d+)\.(?:\d|v?<id>|v[\da-f])(?:[\w+]|<id>|<n>|\.(?!jar\b|pom\b|tgz\b|tar\b|zip\b|whl\b)(?=[\w<])|-(?=\d|SNAPSHOT|rc|RC|M\d|alpha|beta))*/g,
    '$1.<version>',
  ],
  [/\b(?!\w*(?:[sS]tatus|[cC]ode|[eE]rrno|[eE]xit|[sS]ignal|[eE]rror|[pP]ort|[vV]ersion))([A-Za-z]\w*)=\d+/g, '$1=<n>'],
  [/(?<=\.\w{1,9}):\[\d+\]/g, ''],
  [/ ?\(\w+\.go(?::<duration>)?\)/g, ''],
  [/\b[A-Z]\d{9,}\b/g, '<id>'],
  [
    /(?<![\w.<>-])\/?(?:[\w.<>@+-]{1,100}\/){1,30}(?=(?:\.cargo|\.m2|\.gradle|site-packages)\/)|(?<=registry\/src\/)[^/]+\//g,
    '',
  ],
];

export const withoutDrift = (text: string): string =>
  DRIFTING.reduce((loose, [pattern, mask]) => loose.replace(pattern, mask), text);

const TEST_FILE =
  /[._-](?:test|spec)\.\w+$|^(?:test_\w+|conftest)\.py$|^(?:I?Test[A-Z0-9]\w*|\w+(?:Tests?|IT|Spec))\.\w+$/;

const fileOf = (frame: string): string =>
  /(?<![\w$.-])[\w$.-]+\.[a-z]{1,6}(?=\)|"|:in |: |$| \{$)/.exec(frame)?.[0] ?? frame;

function isTestFrame(frame: string, test: string): boolean {
  const [name = ''] = fileOf(frame).split('.', 1);
  return (
    TEST_FILE.test(fileOf(frame)) ||
    /\/(?:__tests__|tests?|spec)\//.test(frame) ||
    (name.length > 3 && test.split(/\W/).includes(name) && /^[A-Z]/.test(name))
  );
}

/** A frame by its function and file, since packages get renamed. */
const shortFrame = (frame: string): string => frame.replace(/^at (?:[a-z][\w$]*\.)+(?=[A-Z])/, '');

/**
 * What a failed test shares with others that the same fault brings down: an error that is no assertion, raised in code
 * outside the test. A helper that times out says little, so it takes a frame in a second file to place it.
 */
function originOf({ kind, text }: Symptom): string | undefined {
  const [test = '', ...rest] = text.split('\n');
  const message = rest.filter((line) => !isFrame(line)).join('\n');
  if (kind !== 'test' || ASSERTION.test(message) || STOPPED.test(message) || ANSWERED.test(message)) return undefined;
  const frames = rest.filter(isFrame);
  const innermostFirst = frames[0]?.startsWith('File "') ? frames.reverse() : frames;
  const own = innermostFirst.findIndex((frame) => isTestFrame(frame, test));
  const shared = innermostFirst.slice(0, own < 0 ? 2 : Math.min(2, own));
  const isTelling = message.split(/\s+/).length > MIN_MESSAGE_WORDS && !TIMED_OUT.test(message);
  const files = new Set(shared.map(fileOf));
  return files.size >= (isTelling ? 1 : 2) ? withoutDrift([message, ...shared.map(shortFrame)].join('\n')) : undefined;
}

/** Two symptoms that share one of these keys are alike in that way. */
export function likenessKeys(symptom: Symptom): [Likeness, string][] {
  const { kind, text } = symptom;
  if (kind === 'none' || kind === 'event') return [];
  const [test, ...rest] = text.split('\n');
  // A test's name may hold a version as its parameter.
  const loose = kind === 'test' ? `${test}\n${withoutDrift(rest.join('\n'))}` : withoutDrift(text);
  const texts: [Likeness, string | undefined][] = [
    ['versions', ASSERTION.test(text) || NO_SUCH_VERSION.test(text) ? undefined : loose],
    ['origin', originOf(symptom)],
    ['outage', networkFaultIn(symptom)?.identity],
  ];
  return texts.flatMap(([likeness, identity]) =>
    identity ? [[likeness, fingerprintOf(`${likeness}\n${identity}`)]] : [],
  );
}
