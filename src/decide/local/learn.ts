import { setImmediate } from 'node:timers/promises';
import type { LazyEmbedder } from '../../models/embedder.ts';
import { agree, labelIndex, labelsOf, readDistribution } from '../answers.ts';
import type { Trial } from '../fitting/bound.ts';
import { isFairSample, secondOpinion } from '../fitting/evidence.ts';
import type { Learnt } from '../fitting/fits.ts';
import type { Case } from '../log/cases.ts';
import type { Answer, Question } from '../question.ts';
import { drawOf } from '../sampling.ts';
import { textOf } from '../state.ts';
import { predict, trainHead } from './head.ts';
import { cachedVectors, type OnProgress } from './vector-cache.ts';

/** Each example is compared with each input, so this bounds the time of a decision. */
export const MAX_EXAMPLES = 15_000;
const MAX_HELD_OUT = 1500;
/** A model's answer counts for less than a person's. */
const MODEL_WEIGHT = 0.5;
/** The share of ordinary input that is given up on, for being the least like any example. */
const UNFAMILIAR_SHARE = 0.01;
const MIN_SIMILARITY = 0.3;

export interface Lesson {
  id: string;
  text: string;
  answer: Answer;
  weight: number;
  isFair: boolean;
}

export interface Learning {
  embedder: LazyEmbedder;
  folder: string;
  onProgress?: OnProgress | undefined;
}

/** The cases with an answer from a person, an outcome, or a model that is allowed to teach. */
export function lessonsOf(cases: readonly Case[]): Lesson[] {
  return cases.flatMap((known) => {
    const { id, state, label, decision } = known;
    const opinion = secondOpinion(decision, 'decider');
    const answer = label?.answer ?? (opinion?.teaches ? opinion.answer : undefined);
    if (state === undefined || answer === undefined) return [];
    return [{ id, text: textOf(state), answer, weight: label ? 1 : MODEL_WEIGHT, isFair: isFairSample(known) }];
  });
}

/**
 * Fair samples, up to half of all lessons, picked by their draw. That is what picks cases for audit too, so new audits are
 * held out, and the trials follow today's traffic.
 */
function heldOutOf<T extends Lesson>(lessons: readonly T[]): Set<T> {
  const fair = lessons.filter(({ isFair }) => isFair).map((lesson) => ({ lesson, draw: drawOf(lesson.id) }));
  const drawn = fair.sort((a, b) => a.draw - b.draw).slice(0, Math.min(MAX_HELD_OUT, lessons.length >> 1));
  return new Set(drawn.map(({ lesson }) => lesson));
}

/** Trains the local tier, and tries it on examples that it never saw. */
export async function learn(
  question: Question,
  lessons: readonly Lesson[],
  { embedder: load, folder, onProgress }: Learning,
): Promise<Pick<Learnt, 'head' | 'evidence'> | 'unavailable'> {
  if (lessons.length === 0) return { evidence: [] };
  const embedder = await load();
  if (!embedder) return 'unavailable';
  const latest = lessons.slice(-MAX_EXAMPLES);
  const vectors = await cachedVectors(
    latest.map(({ text }) => text),
    { embedder, folder, onProgress },
  );
  const examples = latest.flatMap((lesson, index) => {
    const vector = vectors[index];
    return vector ? [{ ...lesson, vector, label: labelIndex(question, lesson.answer) }] : [];
  });
  if (examples.length === 0) return { evidence: [] };

  const heldOut = heldOutOf(examples);
  const training = examples.filter((example) => !heldOut.has(example));
  const head = await trainHead(training, { embedder: embedder.version, labels: labelsOf(question).length });
  const tried: (Trial & { similarity: number })[] = [];
  for (const example of examples.filter((example) => heldOut.has(example))) {
    const { distribution, similarity } = predict(head, example.vector);
    const { answer, confidence } = readDistribution(question, distribution);
    tried.push({ confidence, wrong: !agree(answer, example.answer), similarity });
    await setImmediate();
  }
  const similarities = tried.map(({ similarity }) => similarity).sort((a, b) => a - b);
  head.minSimilarity = Math.max(MIN_SIMILARITY, similarities[Math.floor(tried.length * UNFAMILIAR_SHARE)] ?? 0);
  const trials = tried.map(({ confidence, wrong, similarity }) => ({
    confidence: similarity < head.minSimilarity ? 0 : confidence,
    wrong,
  }));
  return { head, evidence: [{ tier: 'local', model: localModel(embedder.version), trials }] };
}

export const localModel = (embedder: string): string => `head on ${embedder}`;
