import type { Line } from '../line.ts';
import type { Candidates } from './candidates.ts';
import { type Column, smoothed, structureColumns } from './features.ts';
import trained from './ranker.json' with { type: 'json' };
import { probabilities, type Tree } from './trees.ts';
import { termsOf, wordColumns } from './words.ts';

/** How much the structure's own score counts beside the trees'. It keeps a tool that they never met from being lost. */
const PRIOR_POWER = 0.4;
/** How far a line gives way for saying what has been said. */
const REPEAT_POWER = 0.35;
const REACH_LINES = 1.5;

/** What `npm run train:ranker` writes. */
export interface Ranker {
  trees: Tree[];
  words: Record<string, number>;
}

const lookUpIn =
  (words: Ranker['words']) =>
  (term: string): number | undefined =>
    Object.hasOwn(words, term) ? words[term] : undefined;

/** How likely each candidate is to be part of the explanation, up to a factor. */
export function relevanceOf(candidates: Candidates, ranker: Ranker = trained): Column {
  const { lines, indexes, prior, seenBefore } = candidates;
  const terms = indexes.map((at) => termsOf((lines[at] as Line).text));
  const columns = [...structureColumns(candidates), ...wordColumns(terms, indexes, lookUpIn(ranker.words))];
  const blended = probabilities(ranker.trees, columns).map((p, row) => {
    const at = indexes[row] as number;
    return (p * (prior[at] as number) ** PRIOR_POWER) / (1 + (seenBefore[at] as number)) ** REPEAT_POWER;
  });
  return smoothed(blended, indexes, REACH_LINES);
}
