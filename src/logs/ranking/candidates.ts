import { type Baseline, outlineOf } from '../baseline.ts';
import type { Line } from '../line.ts';
import { findBlocks } from '../structure/blocks.ts';
import { failingSpans } from '../structure/failing-steps.ts';
import { type Layout, priorScores } from './prior.ts';

/** The ranker's time goes by this, however long the log is. */
export const CANDIDATES = 1500;

/** The lines of a log that could explain its failure. */
export interface Candidates extends Layout {
  /** Into `lines`, in order. */
  indexes: number[];
  prior: Float32Array;
  /** For each line, how many with the same words come before it, and how many there are. */
  seenBefore: number[];
  seenInAll: number[];
}

export function candidatesOf(lines: readonly Line[], baseline: Baseline, most = CANDIDATES): Candidates {
  const layout = { lines, baseline, spans: failingSpans(lines), blocks: findBlocks(lines) };
  const prior = priorScores(layout);
  const priorAt = (index: number): number => prior[index] as number;
  const scored = [...lines.keys()].filter((index) => priorAt(index) > 0 && lines[index]?.text);
  const best = scored.length > most ? scored.sort((a, b) => priorAt(b) - priorAt(a)).slice(0, most) : scored;
  const outlines = lines.map(({ text }) => outlineOf(text));
  const counts = new Map<number, number>();
  const seenBefore = outlines.map((outline) => {
    const seen = counts.get(outline) ?? 0;
    counts.set(outline, seen + 1);
    return seen;
  });
  const seenInAll = outlines.map((outline) => counts.get(outline) as number);
  return { ...layout, prior, seenBefore, seenInAll, indexes: best.sort((a, b) => a - b) };
}
