import { seededRandom, shuffled } from '../../src/decide/shuffle.ts';
import type { Tree } from '../../src/logs/ranking/trees.ts';

const TREES = 250;
const DEPTH = 5;
const RATE = 0.06;
const BINS = 32;
const COLUMN_SHARE = 0.15;
const MIN_LEAF_ROWS = 200;
const PENALTY = 20;

export interface Row {
  values: number[];
  isWanted: boolean;
  weight: number;
}

interface Binned {
  column: number;
  /** The greatest value in each bin but the last. */
  limits: number[];
  bins: Uint8Array;
}

function binned(rows: Row[], column: number): Binned {
  const values = Float32Array.from(rows, (row) => row.values[column] as number);
  const sorted = values.toSorted();
  const quantiles = Array.from(
    { length: BINS - 1 },
    (_, bin) => sorted[Math.floor(((bin + 1) * rows.length) / BINS)] as number,
  );
  // Short numbers keep the model's file small. The smallest value is added, since it may be a rare one.
  const limits = [...new Set([sorted[0] as number, ...quantiles].map((limit) => Number(limit.toPrecision(3))))];
  const binOf = (value: number): number => (limits.findIndex((limit) => value <= limit) + 1 || limits.length + 1) - 1;
  return { column, limits, bins: Uint8Array.from(values, binOf) };
}

/** The split of these rows that lowers the loss most, by its second-order estimate. */
function bestSplit(members: Int32Array, columns: Binned[], slopes: Float32Array, curves: Float32Array) {
  let best: { gain: number; by: Binned; bin: number } | undefined;
  for (const by of columns) {
    const sums = new Float64Array((by.limits.length + 1) * 3);
    let [slope, curve] = [0, 0];
    for (const row of members) {
      const at = (by.bins[row] as number) * 3;
      (sums[at] as number) += slopes[row] as number;
      (sums[at + 1] as number) += curves[row] as number;
      (sums[at + 2] as number)++;
      slope += slopes[row] as number;
      curve += curves[row] as number;
    }
    const worth = (g: number, h: number): number => (g * g) / (h + PENALTY);
    let [g, h, count] = [0, 0, 0];
    for (let bin = 0; bin < by.limits.length; bin++) {
      [g, h, count] = [
        g + (sums[bin * 3] as number),
        h + (sums[bin * 3 + 1] as number),
        count + (sums[bin * 3 + 2] as number),
      ];
      const gain = worth(g, h) + worth(slope - g, curve - h) - worth(slope, curve);
      if (Math.min(count, members.length - count) >= MIN_LEAF_ROWS && gain > (best?.gain ?? 0.5))
        best = { gain, by, bin };
    }
  }
  return best;
}

/** Gradient boosting with the logistic loss. */
export function boost(rows: Row[]): Tree[] {
  const random = seededRandom(1);
  const columns = (rows[0]?.values ?? []).map((_, column) => binned(rows, column));
  const weightOf = (isWanted: boolean): number =>
    rows.reduce((sum, row) => sum + (row.isWanted === isWanted ? row.weight : 0), 0);
  const start = Number(Math.log(weightOf(true) / weightOf(false)).toFixed(3));
  const [scores, slopes, curves] = [0, 1, 2].map(() => new Float32Array(rows.length).fill(start)) as [
    Float32Array,
    Float32Array,
    Float32Array,
  ];

  function grow(tree: number[], members: Int32Array, allowed: Binned[], depth: number): number[] {
    const split = depth < DEPTH ? bestSplit(members, allowed, slopes, curves) : undefined;
    if (split) {
      const { by, bin } = split;
      const right = tree.push(by.column, by.limits[bin] as number, 0) - 1;
      grow(
        tree,
        members.filter((row) => (by.bins[row] as number) <= bin),
        allowed,
        depth + 1,
      );
      tree[right] = tree.length;
      return grow(
        tree,
        members.filter((row) => (by.bins[row] as number) > bin),
        allowed,
        depth + 1,
      );
    }
    const sum = (of: Float32Array): number => members.reduce((total, row) => total + (of[row] as number), 0);
    const step = Number(((-RATE * sum(slopes)) / (sum(curves) + PENALTY)).toFixed(3));
    for (const row of members) (scores[row] as number) += step;
    tree.push(-1, step);
    return tree;
  }

  const all = Int32Array.from(rows.keys());
  const trees = Array.from({ length: TREES }, () => {
    rows.forEach(({ isWanted, weight }, row) => {
      const p = 1 / (1 + Math.exp(-(scores[row] as number)));
      slopes[row] = weight * (p - Number(isWanted));
      curves[row] = weight * p * (1 - p);
    });
    return grow([], all, shuffled(columns, random).slice(0, Math.ceil(columns.length * COLUMN_SHARE)), 0);
  });
  return [[-1, start], ...trees];
}
