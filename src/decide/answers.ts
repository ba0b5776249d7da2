import { type Answer, OTHER, type Question } from './question.ts';

/** A probability for each of a question's labels, in their order. */
export type Distribution = readonly number[];

export interface Reading {
  answer: Answer;
  /** 0 is no better than chance, and 1 is as sure as the tier gets. */
  confidence: number;
}

const cachedLabels = new WeakMap<Question, string[]>();

/** The names of a question's possible answers. Options are sorted, since their order is no part of the wording. */
export function labelsOf(question: Question): string[] {
  let labels = cachedLabels.get(question);
  if (labels) return labels;
  if (question.type === 'choice') labels = [...new Set([...Object.keys(question.criteria), OTHER])].sort();
  else labels = question.type === 'score' ? question.criteria.map((_, level) => String(level)) : ['false', 'true'];
  cachedLabels.set(question, labels);
  return labels;
}

export function descriptionOf(question: Question, label: string): string | null {
  const criteria = (question.criteria ?? {}) as Record<string, string | null>;
  const given = Object.hasOwn(criteria, label) ? criteria[label] : null;
  return given ?? (question.type === 'choice' && label === OTHER ? 'None of the other options fits' : null);
}

export const labelIndex = (question: Question, answer: Answer): number =>
  labelsOf(question).indexOf(String(typeof answer === 'number' ? Math.round(answer) : answer));

export const certainly = (question: Question, answer: Answer): Distribution => {
  const index = labelIndex(question, answer);
  return labelsOf(question).map((_, at) => Number(at === index));
};

/** Scores agree when they are within half a level. */
export const agree = (a: Answer, b: Answer): boolean =>
  typeof a === 'number' && typeof b === 'number' ? Math.abs(a - b) <= 0.5 : a === b;

const rounded = (value: number): number => Math.round(value * 1e6) / 1e6;

/** Confidence is measured as Jev measures it, for every tier, so that one default threshold means the same for all. */
export function readDistribution(question: Question, distribution: Distribution): Reading {
  const count = distribution.length;
  const most = Math.max(...distribution);
  const top = distribution.indexOf(most);
  if (question.type === 'score') {
    const mean = (of: (level: number) => number): number =>
      distribution.reduce((sum, p, level) => sum + p * of(level), 0);
    const evenSpread = distribution.reduce((sum, _, level) => sum + Math.abs(level - (count - 1) / 2), 0) / count;
    const spread = mean((level) => Math.abs(level - top));
    return { answer: rounded(mean((level) => level)), confidence: rounded(Math.max(0, 1 - spread / evenSpread)) };
  }
  const answer = question.type === 'noul' ? top === 1 : (labelsOf(question)[top] as string);
  return { answer, confidence: rounded(Math.max(0, (most * count - 1) / (count - 1))) };
}

/** Scales weights to a sum of 1, and refuses what no distribution could be. */
export function normalised(weights: readonly number[], labels: number): Distribution {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const isSound =
    weights.length === labels && total > 0 && Number.isFinite(total) && weights.every((weight) => weight >= 0);
  if (!isSound) throw new RangeError('the probabilities are malformed');
  return weights.map((weight) => weight / total);
}

const YES_OR_NO = new Map([
  ['true', true],
  ['yes', true],
  ['y', true],
  ['1', true],
  ['false', false],
  ['no', false],
  ['n', false],
  ['0', false],
]);
const LISTED_OPTIONS = 8;
const folded = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ');

/** An answer as a person or a file spells it: in any letter case, a level by number or by name, yes for true. */
export function parseAnswer(question: Question, given: unknown): Answer {
  const text = ['string', 'number', 'boolean'].includes(typeof given) ? String(given) : '';
  const names = question.type === 'score' ? question.criteria : labelsOf(question);
  const matches = names.includes(text) ? [text] : names.filter((name) => folded(name) === folded(text));
  const [match] = matches.length === 1 ? matches : [];
  let answer: Answer | undefined = match;
  if (question.type === 'noul') answer = YES_OR_NO.get(folded(text));
  if (question.type === 'score') {
    const level = match && typeof given === 'string' ? names.indexOf(match) : Number(text.trim() || Number.NaN);
    answer = level >= 0 && level <= names.length - 1 ? level : undefined;
  }
  if (answer !== undefined) return answer;
  const expected = {
    noul: 'yes or no',
    score: `a level from 0 to ${names.length - 1}`,
    choice: `one of ${names.slice(0, LISTED_OPTIONS).join(', ')}${names.length > LISTED_OPTIONS ? ', …' : ''}`,
  };
  throw new TypeError(
    `the answer must be ${expected[question.type]}, not ${JSON.stringify(given)?.slice(0, 60) ?? 'missing'}`,
  );
}
