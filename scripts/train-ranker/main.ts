// Usage: npm run train:ranker -- FOLDER
// Prints the figures on held-out projects, then trains on all and writes the model.
import { writeFileSync } from 'node:fs';
import { excerpt } from '../../src/logs/excerpt.ts';
import { QUOTED_LINE_CHARS } from '../../src/logs/line.ts';
import type { Ranker } from '../../src/logs/ranking/rank.ts';
import { groupBy } from '../../src/triage/history.ts';
import { readSamples, type Sample } from './samples.ts';
import { train } from './train.ts';

const FOLDS = 5;
const budgetOf = (set: string): number => (set === 'logdx' ? 8000 : 4000);

const recallOf = ({ wanted }: Sample, kept: Set<number>): number =>
  Math.max(...wanted.map((numbers) => numbers.filter((n) => kept.has(n)).length / (numbers.length || 1)));

/** The recall of an excerpt that knows the labels, and takes their shortest lines first. */
function ceilingOf({ set, lines, wanted }: Sample): number {
  const labelled = new Set(wanted[0]);
  const costs = lines
    .filter(({ n }) => labelled.has(n))
    .map(({ text }) => Math.min(text.trim().length, QUOTED_LINE_CHARS) + 1);
  let left = budgetOf(set);
  const fits = (cost: number): boolean => {
    left -= cost;
    return left >= 0;
  };
  return costs.sort((a, b) => a - b).filter(fits).length / (costs.length || 1);
}

function tryOn(sample: Sample, ranker: Ranker) {
  const numbers = excerpt(sample.lines, budgetOf(sample.set), sample.baseline, ranker).map(({ n }) => n);
  const passages = numbers.filter((n, at) => n - (numbers[at - 1] ?? -9) > 3).length;
  return { set: sample.set, recall: recallOf(sample, new Set(numbers)), ceiling: ceilingOf(sample), passages };
}

const samples = await readSamples(process.argv[2] as string);
const projects = [...new Set(samples.map(({ project }) => project))].sort();
const results = Array.from({ length: FOLDS }, (_, fold) => {
  const isHeldOut = ({ project }: Sample): boolean => projects.indexOf(project) % FOLDS === fold;
  const ranker = train(samples.filter((sample) => !isHeldOut(sample)));
  return samples.filter(isHeldOut).map((sample) => tryOn(sample, ranker));
}).flat();
console.table(
  [...groupBy(results, ({ set }) => set)].map(([set, logs]) => {
    const mean = (of: (log: (typeof logs)[0]) => number): number =>
      Number((logs.reduce((sum, log) => sum + of(log), 0) / logs.length).toFixed(1));
    return {
      set,
      recall: mean(({ recall }) => recall * 100),
      anyHit: mean(({ recall }) => (recall > 0 ? 100 : 0)),
      ceiling: mean(({ ceiling }) => ceiling * 100),
      passages: mean(({ passages }) => passages),
    };
  }),
);
writeFileSync('src/logs/ranking/ranker.json', `${JSON.stringify(train(samples))}\n`);
