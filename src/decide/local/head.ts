import { setImmediate } from 'node:timers/promises';
import { addScaled, dot, type Vector } from '../../models/vectors.ts';
import type { Distribution } from '../answers.ts';
import { seededRandom, shuffled } from '../shuffle.ts';

/** The inverse of the penalty on large weights, as scikit-learn's `C`. */
const LOOSENESS = 30;
const FIRST_RATE = 6;
const MIN_EPOCHS = 6;
const MIN_STEPS = 5000;
const STEPS_PER_SHRINK = 20;
const NEGLIGIBLE = 1e-3;
/** How sharply a nearer example outvotes a farther one. */
const NEIGHBOUR_SHARPNESS = 30;

export interface Example {
  vector: Vector;
  label: number;
  weight: number;
}

/** Logistic regression and a vote of the nearest examples. They err in different places, so their mean beats either. */
export interface Head {
  /** The embedding model that it was trained on. */
  embedder: string;
  /** How many answers the question has. */
  labels: number;
  /** The answers that have examples. Each has a row of `weights` and a bias. */
  classes: number[];
  weights: Vector;
  biases: Vector;
  /** A row for each example. */
  vectors: Vector;
  examples: Omit<Example, 'vector'>[];
  /** Input with no example at least this near is unlike what it has seen. */
  minSimilarity: number;
}

function softmax({ weights, biases }: Pick<Head, 'weights' | 'biases'>, vector: Vector): Vector {
  const scores = biases.map((bias, row) => bias + dot(vector, weights, row * vector.length));
  const most = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - most));
  const total = odds.reduce((sum, each) => sum + each);
  return odds.map((each) => each / total);
}

export async function trainHead(examples: readonly Example[], about: Pick<Head, 'embedder' | 'labels'>): Promise<Head> {
  const width = examples[0]?.vector.length ?? 0;
  const classes = [...new Set(examples.map(({ label }) => label))];
  const [weights, biases] = [new Float32Array(classes.length * width), new Float32Array(classes.length)];
  const epochs = Math.max(MIN_EPOCHS, Math.ceil(MIN_STEPS / examples.length));
  const random = seededRandom(1);
  let step = 0;
  for (let epoch = 0; epoch < epochs; epoch++) {
    for (const { vector, label, weight } of shuffled(examples, random)) {
      const rate = FIRST_RATE * (1 - step++ / (epochs * examples.length));
      softmax({ weights, biases }, vector).forEach((p, row) => {
        const pull = weight * (Number(classes[row] === label) - p);
        if (Math.abs(pull) < NEGLIGIBLE) return;
        addScaled(weights, vector, rate * pull, row * width);
        biases[row] = (biases[row] as number) + (rate * pull) / LOOSENESS;
      });
      if (step % STEPS_PER_SHRINK > 0) continue;
      addScaled(weights, weights, Math.expm1((-STEPS_PER_SHRINK * rate) / (LOOSENESS * examples.length)));
      // A program that learns while it serves keeps serving.
      await setImmediate();
    }
  }
  const vectors = new Float32Array(examples.length * width);
  for (const [row, { vector }] of examples.entries()) vectors.set(vector, row * width);
  return {
    ...about,
    classes,
    weights,
    biases,
    vectors,
    examples: examples.map(({ label, weight }) => ({ label, weight })),
    minSimilarity: 0,
  };
}

/** Also gives the cosine of the nearest example. */
export function predict(head: Head, vector: Vector): { distribution: Distribution; similarity: number } {
  const votes = new Float64Array(head.labels);
  let [similarity, total] = [-1, 0];
  head.examples.forEach(({ label, weight }, row) => {
    const cosine = dot(vector, head.vectors, row * vector.length);
    const vote = weight * Math.exp(NEIGHBOUR_SHARPNESS * (cosine - 1));
    votes[label] = (votes[label] as number) + vote;
    total += vote;
    similarity = Math.max(similarity, cosine);
  });
  const distribution = Array.from(votes, (vote) => vote / total / 2);
  softmax(head, vector).forEach((p, row) => {
    (distribution[head.classes[row] as number] as number) += p / 2;
  });
  return { distribution, similarity };
}
