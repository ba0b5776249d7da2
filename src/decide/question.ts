import { createHash } from 'node:crypto';
import { withOnly } from './known-names.ts';

export const MAX_OPTIONS = 255;
export const OTHER = 'other';
const [MIN_LEVELS, MAX_LEVELS] = [2, 10];
export const ACTIONS = ['reversible', 'destructive', 'irreversible'] as const;

/** What is decided about: text, or anything that JSON can hold. */
export type State = string | number | boolean | object;

/** What hangs on an answer. It sets the thresholds, and is no part of the question's wording. */
export interface Stakes {
  /** What reports and costs call the question. */
  name?: string | undefined;
  action?: (typeof ACTIONS)[number] | undefined;
  /** No tier settles below this confidence, whatever is fitted. By default 0.5, or 0.9 for a destructive action. */
  minConfidence?: number | undefined;
  /** The share of a tier's accepted answers that may be wrong. */
  maxError?: number | undefined;
  /** The price of a wrong answer, to be weighed against that of going up. */
  wrongUsd?: number | undefined;
  /** The price of going up. Without it, what that has cost so far. */
  escalateUsd?: number | undefined;
}

export const STAKES = [
  'name',
  'action',
  'minConfidence',
  'maxError',
  'wrongUsd',
  'escalateUsd',
] as const satisfies (keyof Stakes)[];
const OPTIONS = [...STAKES, 'rule'];

export interface Options<Value, S = unknown> extends Stakes {
  /** The caller's own code, which is asked first. It returns nothing where it doesn't know. */
  rule?(state: S): Value | null | undefined | Promise<Value | null | undefined>;
}

export interface Choice<Option extends string = string, S = unknown> extends Options<Option | typeof OTHER, S> {
  type: 'choice';
  instructions: string;
  criteria: Record<Option, string | null>;
}

export interface Score<S = unknown> extends Options<number, S> {
  type: 'score';
  instructions: string;
  /** The levels, lowest first. They count from 0. */
  criteria: readonly string[];
}

export interface Noul<S = unknown> extends Options<boolean, S> {
  type: 'noul';
  instructions: string;
  criteria?: { true?: string | null; false?: string | null } | undefined;
}

export type Question<S = unknown> = Choice<string, S> | Score<S> | Noul<S>;
export type Answer = string | number | boolean;
export type AnswerOf<Q> = Q extends { type: 'choice'; criteria: infer Criteria }
  ? `${keyof Criteria & (string | number)}` | typeof OTHER
  : Q extends { type: 'score' }
    ? number
    : boolean;

/** One of up to 255 options, each with a description or null. `other` is always added. */
export function choice<const Option extends string, S = unknown>(
  instructions: string,
  options: Record<Option, string | null> | readonly Option[],
  more: Options<NoInfer<Option> | typeof OTHER, S> = {},
): Choice<Option, S> {
  const criteria = Array.isArray(options) ? Object.fromEntries(options.map((option) => [option, null])) : options;
  return checked({ ...withOnly(OPTIONS, more), type: 'choice', instructions, criteria });
}

/** A place on a scale of 2 to 10 levels, lowest first. It may land between two. */
export function score<S = unknown>(
  instructions: string,
  levels: readonly string[],
  more: Options<number, S> = {},
): Score<S> {
  return checked({ ...withOnly(OPTIONS, more), type: 'score', instructions, criteria: levels });
}

/** Yes or no, with the probability of yes. */
export function noul<S = unknown>(
  instructions: string,
  more: Options<boolean, S> & Pick<Noul, 'criteria'> = {},
): Noul<S> {
  return checked({ ...withOnly([...OPTIONS, 'criteria'], more), type: 'noul', instructions });
}

const isText = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';
const isDescribed = (criteria: unknown): criteria is object =>
  typeof criteria === 'object' &&
  criteria !== null &&
  !Array.isArray(criteria) &&
  Object.entries(criteria).every(([name, text]) => isText(name) && (text === null || typeof text === 'string'));

function faultOfCriteria({ type, criteria }: Question): string | false {
  if (type === 'score') {
    const fits = Array.isArray(criteria) && criteria.length >= MIN_LEVELS && criteria.length <= MAX_LEVELS;
    return (
      !(fits && criteria.every(isText)) &&
      `a score's "criteria" must list ${MIN_LEVELS} to ${MAX_LEVELS} levels as text`
    );
  }
  if (type === 'noul') {
    const fits =
      !criteria || (isDescribed(criteria) && Object.keys(criteria).every((name) => /^(?:true|false)$/.test(name)));
    return !fits && 'a noul\'s "criteria" may only describe "true" and "false"';
  }
  if (type !== 'choice') return '"type" must be choice, score or noul';
  if (!isDescribed(criteria)) return 'a choice\'s "criteria" must give each option a description or null';
  const count = Object.keys(criteria).filter((name) => name !== OTHER).length;
  return (count < 1 || count > MAX_OPTIONS) && `a choice takes 1 to ${MAX_OPTIONS} options, not ${count}`;
}

export function checked<Q extends Question>(question: Q): Q {
  const { instructions, action, minConfidence, maxError, wrongUsd, escalateUsd, name } = question;
  const fault =
    faultOfCriteria(question) ||
    (!isText(instructions) && '"instructions" must be text') ||
    (name !== undefined && !isText(name) && '"name" must be text') ||
    (action !== undefined && !ACTIONS.includes(action) && `"action" must be one of ${ACTIONS.join(', ')}`) ||
    (maxError !== undefined &&
      !(typeof maxError === 'number' && maxError > 0 && maxError < 1) &&
      '"maxError" must be a number between 0 and 1, such as 0.05') ||
    (minConfidence !== undefined &&
      !(typeof minConfidence === 'number' && minConfidence >= 0 && minConfidence <= 1) &&
      '"minConfidence" must be a number from 0 to 1') ||
    ([wrongUsd, escalateUsd].some((usd) => usd !== undefined && !(typeof usd === 'number' && usd >= 0)) &&
      'prices must be numbers, 0 or more');
  if (fault) throw new TypeError(fault);
  return question;
}

export const digest = (text: string, length: number): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);

/** Changes with the wording, and with nothing else. All that is learnt is kept under it. */
export function questionKey({ type, instructions, criteria }: Question): string {
  const wording = Object.entries(criteria ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return digest(JSON.stringify([type, instructions, wording]), 10);
}
