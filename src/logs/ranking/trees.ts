import type { Column } from './features.ts';

/**
 * A decision tree as a flat list of `column, limit, right`. A value up to the limit goes to the next node, and a
 * greater one to the node at `right`. A leaf has column -1, and its score in place of the limit.
 */
export type Tree = readonly number[];

/** The probability that boosted trees give each row. */
export function probabilities(trees: readonly Tree[], columns: readonly Column[]): Column {
  const scores = new Float32Array(columns[0]?.length ?? 0);
  for (const tree of trees) {
    for (let row = 0; row < scores.length; row++) {
      let at = 0;
      for (let column = tree[0] as number; column >= 0; column = tree[at] as number) {
        at =
          ((columns[column] as Column)[row] as number) <= (tree[at + 1] as number) ? at + 3 : (tree[at + 2] as number);
      }
      (scores[row] as number) += tree[at + 1] as number;
    }
  }
  return scores.map((score) => 1 / (1 + Math.exp(-score)));
}
