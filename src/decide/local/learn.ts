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
const MAX_EXAMPLES = 15_000;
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

/**
 * The cases with a known answer, each state once. One from a model that was unsure, or isn't allowed to teach, has no
 * weight: it can try the local tier, but never train it.
 */
export function lessonsOf(cases: readonly Case[]): Lesson[] {
  const lessons = cases.flatMap((known) => {
    const { id, state, label, decision } = known;
    const opinion = secondOpinion(decision, 'decider');
    const answer = label?.answer ?? opinion?.answer;
    if (state === undefined || answer === undefined) return [];
    const weight = label ? 1 : opinion?.teaches && opinion.accepted ? MODEL_WEIGHT : 0;
    return [{ id, text: textOf(state), answer, weight, isFair: isFairSample(known, 'local') }];
  });
  return [...new Map(lessons.map((lesson) => [lesson.text, lesson])).values()];
}

export const isExample = (lesson: Lesson): boolean => lesson.weight > 0;

/**
 * Fair samples, picked by their draw until half of the examples are taken. The draw picks cases for audit too, so new
 * audits are held out, and the trials follow today's traffic.
 */
function heldOutOf(lessons: readonly Lesson[]): Set<string> {
  const fair = lessons.filter(({ isFair }) => isFair).map((lesson) => ({ lesson, draw: drawOf(lesson.id) }));
  const heldOut = new Set<string>();
  let spare = lessons.filter(isExample).length >> 1;
  for (const { lesson } of fair.sort((a, b) => a.draw - b.draw).slice(0, MAX_HELD_OUT)) {
    if (isExample(lesson) && spare-- === 0) break;
    heldOut.add(lesson.id);
  }
  return heldOut;
}

/** Trains the local tier, and tries it on examples that it never saw. */
export async function learn(
  question: Question,
  lessons: readonly Lesson[],
  { embedder: load, folder, onProgress }: Learning,
): Promise<Pick<Learnt, 'head' | 'evidence'> | 'unavailable'> {
  if (!lessons.some(isExample)) return { evidence: [] };
  const embedder = await load();
  if (!embedder) return 'unavailable';
  const heldOut = heldOutOf(lessons);
  const isRecent = new Set(lessons.filter(isExample).slice(-MAX_EXAMPLES));
  const latest = lessons.filter((lesson) => isRecent.has(lesson) || heldOut.has(lesson.id));
  const vectors = await cachedVectors(
    latest.map(({ text }) => text),
    { embedder, folder, onProgress },
  );
  const examples = latest.flatMap((lesson, index) => {
    const vector = vectors[index];
    return vector ? [{ ...lesson, vector, label: labelIndex(question, lesson.answer) }] : [];
  });
  const training = examples.filter(({ id }) => !heldOut.has(id));
  if (training.length === 0) return { evidence: [] };
  const head = await trainHead(training, { embedder: embedder.version, labels: labelsOf(question).length });
  const tried: (Trial & { similarity: number })[] = [];
  for (const example of examples.filter(({ id }) => heldOut.has(id))) {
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
