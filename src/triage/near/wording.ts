import type { Symptom } from '../../logs/symptoms/symptom.ts';
import { withoutDrift } from './likeness.ts';

const BANDS = 6;
/** From this share of words in common, two symptoms are one message with something else filled in. */
const SAME_TEMPLATE = 0.5;
const COMPARED_CHARS = 3000;

export type Worded = Pick<Symptom, 'kind' | 'text'>;

const wordsOf = ({ text }: Worded): Set<string> =>
  new Set(withoutDrift(text.slice(0, COMPARED_CHARS)).match(/[\p{L}\d_$]+(?:[-@][\p{L}\d_]+)*/gu));

/** The share of their words that two symptoms have in common. */
export function overlap(a: Worded, b: Worded): number {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared / (first.size + second.size - shared || 1);
}

export function wordsOnlyIn(a: Worded, b: Worded): string[] {
  const other = wordsOf(b);
  return [...wordsOf(a)].filter((word) => !other.has(word));
}

function hashOf(word: string, seed: number): number {
  let hash = Math.imul(seed + 1, 0x9e3779b1);
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at) ^ (hash >>> 15), 0x2c1b3c6d);
  return hash >>> 0;
}

/** MinHash. Symptoms with half of their words in common share a key four times in five, and with 70% nearly always. */
export function wordKeys(symptom: Worded): string[] {
  const words = [...wordsOf(symptom)];
  const least = (seed: number): string => Math.min(...words.map((word) => hashOf(word, seed))).toString(36);
  return words.length === 0
    ? []
    : Array.from({ length: BANDS }, (_, band) => `${band} ${least(band * 2)} ${least(band * 2 + 1)}`);
}

const NAMED: [what: string, pattern: RegExp][] = [
  [
    'status or exit code',
    /(?:HTTP(?:\/[\d.]+)?|status|code|exit|errno|signal|error)\W{1,3}(?:with |code |status )?(\d{1,6})\b|\b(E?[45]\d\d) [A-Z]|\b([A-Z]{1,8}-?\d{3,}(?:-\d+)?|E[A-Z]{4,})\b/g,
  ],
  [
    'package or symbol',
    /(?<!\w)['"`‘]([^\s'"`’]{1,200})['"`’]|\b(?:module|package|crate|symbol: \w+|named|dependency|requirement|for|name) ([\w@][\w@/.:-]+)|(?<![\w$.])([\w$.]+) is not (?:defined|a function)|(?<![\w.-])([\w.-]+): (?:command )?not found|\bundefined(?::| reference to) [`']?([\w.:]+)/g,
  ],
];

const namesIn = (text: string, pattern: RegExp): string =>
  [
    ...new Set(
      Array.from(withoutDrift(text.slice(0, COMPARED_CHARS)).matchAll(pattern), (match) =>
        match.slice(1).find(Boolean),
      ),
    ),
  ]
    .sort()
    .join(' ');

/** What sets two symptoms apart although they read alike. No likeness and no model outweighs it. */
export function differenceThatMatters(a: Worded, b: Worded): string | undefined {
  const [test, otherTest] = [a, b].map(({ kind, text }) => (kind === 'test' ? text.split('\n', 1)[0] : undefined));
  const template = ({ kind, text }: Worded): Worded => ({
    kind,
    text: NAMED.reduce((rest, [, pattern]) => rest.replace(pattern, ' name '), text.slice(0, COMPARED_CHARS)),
  });
  if (Math.max(overlap(a, b), overlap(template(a), template(b))) < SAME_TEMPLATE) return undefined;
  if (test && otherTest && test !== otherTest) return 'another test';
  const [what] =
    NAMED.find(([, pattern]) => {
      const [ours, theirs] = [namesIn(a.text, pattern), namesIn(b.text, pattern)];
      return ours && theirs && ours !== theirs;
    }) ?? [];
  return what && `another ${what}`;
}
