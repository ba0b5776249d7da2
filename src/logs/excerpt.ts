import type { Baseline } from './baseline.ts';
import { type Line, type Quote, quote, startOf } from './line.ts';
import { CANDIDATES, type Candidates, candidatesOf } from './ranking/candidates.ts';
import { smoothed } from './ranking/features.ts';
import { costOf } from './ranking/prior.ts';
import { type Ranker, relevanceOf } from './ranking/rank.ts';

/** Lines that score less than this share of the best one are left out, even with budget to spare. */
const WORTH_SHOWING = 0.005;
const OUTSIDE_FAILING_STEP = 8;
/** How far long lines give way to short ones. */
const COST_POWER = 0.7;
const COST_REACH_LINES = 1;
const FILLED_GAP = 3;
const CHARS_PER_CANDIDATE = 10;

/** Raises scores so that any cut-off leaves whole passages: no small hole, and no detail without its error. */
function inPassages(scores: Float32Array, { blocks }: Candidates): Float32Array {
  const most = (from: number, to: number): number =>
    scores.subarray(Math.max(0, from), to + 1).reduce((a, b) => Math.max(a, b), 0);
  for (const { head, first, last, above } of blocks) {
    const best = most(first, last) * 1.001;
    for (const at of [head, first, above?.first ?? head]) scores[at] = Math.max(scores[at] as number, best);
  }
  return scores.map((score, at) => {
    let filled = score;
    for (let before = 1; before <= FILLED_GAP; before++) {
      filled = Math.max(filled, Math.min(scores[at - before] ?? 0, most(at + 1, at + 1 + FILLED_GAP - before)));
    }
    return filled;
  });
}

/** The lines that best explain a failure, in order. Each costs its length, up to 400, plus one. */
export function excerpt(lines: readonly Line[], budget: number, baseline: Baseline = [], ranker?: Ranker): Quote[] {
  const candidates = candidatesOf(lines, baseline, Math.max(CANDIDATES, budget / CHARS_PER_CANDIDATE));
  const { indexes, spans, blocks } = candidates;
  const costAt = (at: number): number => costOf(lines[at] as Line);
  const relevance = relevanceOf(candidates, ranker);
  const floor = relevance.reduce((best, score) => Math.max(best, score), 0) * WORTH_SHOWING;
  const costs = smoothed(Float32Array.from(indexes, costAt), indexes, COST_REACH_LINES);
  const worth = new Float32Array(lines.length);
  relevance.forEach((score, row) => {
    const at = indexes[row] as number;
    const isFailing = spans.some(({ first, last }) => at >= first && at <= last);
    if (score > floor * (isFailing ? 1 : OUTSIDE_FAILING_STEP))
      worth[at] = score / (costs[row] as number) ** COST_POWER;
  });
  // However long it is, the likeliest error is shown.
  const errors = new Set(
    blocks.filter(({ signal }) => signal === 'error' || signal === 'test').map(({ head }) => head),
  );
  const [likeliest] = [...indexes.keys()]
    .filter((row) => errors.has(indexes[row] as number) && worth[indexes[row] as number])
    .sort((a, b) => (relevance[b] as number) - (relevance[a] as number));
  if (likeliest !== undefined) worth[indexes[likeliest] as number] = 1;
  const scores = inPassages(worth, candidates);
  const scoreAt = (at: number): number => scores[at] as number;
  const chosen: number[] = [];
  let left = budget;
  for (const at of indexes.filter(scoreAt).sort((a, b) => scoreAt(b) - scoreAt(a))) {
    if (costAt(at) > left && chosen.length > 0) break;
    // A budget too small for the best line gets its start.
    if (costAt(at) > left)
      return left > 1 ? [{ n: (lines[at] as Line).n, text: startOf((lines[at] as Line).text, left - 1) }] : [];
    left -= costAt(at);
    chosen.push(at);
  }
  return chosen.sort((a, b) => a - b).map((at) => quote(lines[at] as Line));
}
