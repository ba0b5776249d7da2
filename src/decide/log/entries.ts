import type { Call } from '../../models/model.ts';
import type { Answer, Question, State } from '../question.ts';
import type { TierName } from '../tiers/tier.ts';

/** What one tier made of a question. */
export interface Attempt {
  tier: TierName;
  /** The exact version that answered. */
  model?: string;
  answer?: Answer;
  confidence?: number;
  /** By answer. Those below 0.0001 are left out. */
  probabilities?: Record<string, number>;
  /** The confidence that it needed, or null if none would have done. */
  threshold?: number | null;
  accepted: boolean;
  /** It was asked only to check a lower tier. */
  audit?: boolean;
  teaches?: boolean;
  /** Why it gave no answer. */
  error?: string;
  /** Its share of the requests. Null if a price is unknown. */
  usd: number | null;
  ms: number;
}

export interface Decision<Value extends Answer = Answer> {
  /** The same for the same question and state. */
  id: string;
  /** Null when it is left to a person. */
  answer: Value | null;
  /** Of the answer, or else of the suggestion. 0 is no better than chance. */
  confidence: number;
  settledBy: TierName;
  /** The best guess, when it is left to a person. */
  suggestion?: Value;
  /** By option, level, or `true` and `false`. */
  probabilities?: Record<string, number>;
  /** Why it is left to a person. */
  why?: string;
  attempts: Attempt[];
  usd: number | null;
  ms: number;
  time: string;
}

/** How the path that still decides answered. */
export interface OldAnswer {
  answer: Answer;
  usd?: number | undefined;
}

interface QuestionEntry {
  kind: 'question';
  question: string;
  time: string;
  definition: Question;
}

export interface DecisionEntry extends Decision {
  kind: 'decision';
  question: string;
  state: State;
  /** Drawn at random to be checked by a higher tier. */
  sampled: boolean;
  shadow?: OldAnswer;
  unattended?: boolean;
}

/** The right answer: from a person who was asked, from how things turned out, or given as an example. */
export interface LabelEntry {
  kind: 'label';
  question: string;
  time: string;
  id: string;
  by: 'person' | 'outcome' | 'example' | 'correction';
  answer: Answer;
  /** An example or a correction brings its own state. */
  state?: State;
}

export interface CallEntry extends Call {
  kind: 'call';
  time: string;
  role: string;
  /** A coding loop may also route writing to `mid`. */
  tier: TierName | 'mid';
}

export type Entry = QuestionEntry | DecisionEntry | LabelEntry | CallEntry;
export type EntryOf<Kind> = Extract<Entry, { kind: Kind }>;

/** Reads the decision log back, oldest first and a batch at a time. */
export interface History {
  read<Kind extends Entry['kind']>(kinds: Kind[], question?: string): AsyncIterable<EntryOf<Kind>[]>;
}

let latest = { time: 0, count: 0 };

/** The microseconds count calls, so that what happens within one millisecond keeps its order. */
export function now(): string {
  const time = Date.now();
  latest = { time, count: time === latest.time ? Math.min(999, latest.count + 1) : 0 };
  return new Date(time).toISOString().replace('Z', `${String(latest.count).padStart(3, '0')}Z`);
}

export const decisionId = (question: string, state: string): string => `${question}-${state}`;

export const questionOfId = (id: string): string => id.split('-', 1)[0] as string;

/** Unknown if any part is. */
export const totalUsd = (parts: readonly { usd: number | null }[]): number | null =>
  parts.reduce<number | null>((sum, { usd }) => (sum === null || usd === null ? null : sum + usd), 0);
