import type { Baseline } from '../baseline.ts';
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
}

export function candidatesOf(lines: readonly Line[], baseline: Baseline, most = CANDIDATES): Candidates {
  const layout = { lines, baseline, spans: failingSpans(lines), blocks: findBlocks(lines) };
  const prior = priorScores(layout);
  const priorAt = (index: number): number => prior[index] as number;
  const scored = [...lines.keys()].filter((index) => priorAt(index) > 0 && lines[index]?.text);
  const best = scored.length > most ? scored.sort((a, b) => priorAt(b) - priorAt(a)).slice(0, most) : scored;
  return { ...layout, prior, indexes: best.sort((a, b) => a - b) };
}
