import { alsoPasses, type Baseline } from '../baseline.ts';
import { type Line, QUOTED_LINE_CHARS } from '../line.ts';
import { bare } from '../structure/bare.ts';
import type { Block } from '../structure/blocks.ts';
import type { Span } from '../structure/failing-steps.ts';
import { isFrame, isLibraryFrame } from '../structure/frames.ts';
import { isDump, type Signal } from '../structure/signals.ts';

const WEIGHT: Record<Signal, number> = { test: 1, error: 0.9, logged: 0.45, outcome: 0.45, hint: 0.4, warning: 0.2 };
const OUTSIDE_FAILING_STEP = 0.15;
const ALSO_PASSES = 0.05;
const SEEN_BEFORE = 0.75;
/** The share of its score that a line passes on to the next one in its block, and to those around the block. */
const WITHIN_BLOCK = 0.985;
const LIBRARY_FRAME = 0.6;
const BESIDE_BLOCK = 0.45;
const FURTHER_OUT = 0.85;
/** The last words of a failing step matter even when no pattern knows them. */
const STEP_END = 0.42;
const STEP_END_HALF_LIFE_CHARS = 2500;
const NEGLIGIBLE = 0.005;

export const costOf = (line: Line): number => (line.text ? Math.min(line.text.length, QUOTED_LINE_CHARS) + 1 : 0);

class Scores {
  readonly values: Float32Array;
  readonly #lines: readonly Line[];
  readonly #baseline: Baseline;

  constructor(lines: readonly Line[], baseline: Baseline) {
    this.values = new Float32Array(lines.length);
    this.#lines = lines;
    this.#baseline = baseline;
  }

  addBlock(block: Block, weight: number): void {
    this.#raise(block.head, weight);
    for (let at = block.above?.first ?? 0; at <= (block.above?.last ?? -1); at++) this.#raise(at, weight);
    let score = weight;
    for (let at = block.first; at <= block.last; at++) {
      const text = bare((this.#lines[at] as Line).text).text.trim();
      if (text) score *= WITHIN_BLOCK;
      this.#raise(at, isFrame(text) && isLibraryFrame(text) ? score * LIBRARY_FRAME : score);
    }
    this.#spread(block.first, -1, weight * BESIDE_BLOCK, () => FURTHER_OUT);
    this.#spread(block.last, 1, score * BESIDE_BLOCK, () => FURTHER_OUT);
  }

  addStepEnd({ last }: Span): void {
    this.#spread(last + 1, -1, STEP_END, (line) => 0.5 ** (costOf(line) / STEP_END_HALF_LIFE_CHARS));
  }

  #spread(from: number, direction: 1 | -1, start: number, decay: (line: Line) => number): void {
    let score = start;
    for (let at = from + direction; score > NEGLIGIBLE; at += direction) {
      const line = this.#lines[at];
      if (!line || (line.kind === 'command' && direction === 1)) return;
      if (!line.text || line.kind === 'runner' || isDump(line)) continue;
      this.#raise(at, line.kind === 'output' && alsoPasses(this.#baseline, line.text) ? score * ALSO_PASSES : score);
      if (line.kind === 'command') return;
      score *= decay(line);
    }
  }

  #raise(at: number, score: number): void {
    this.values[at] = Math.max(this.values[at] ?? 0, score);
  }
}

/** A log with its structure worked out. */
export interface Layout {
  lines: readonly Line[];
  baseline: Baseline;
  spans: Span[];
  blocks: Block[];
}

/** Scores every line by its place in the log's structure. That picks the lines worth the learned ranker's time. */
export function priorScores({ lines, baseline, spans, blocks }: Layout): Float32Array {
  const scores = new Scores(lines, baseline);
  const failing = new Uint8Array(lines.length);
  for (const span of spans) {
    failing.fill(1, span.first, span.last + 1);
    scores.addStepEnd(span);
  }
  const sightings = new Map<string, number>();
  for (const block of blocks) {
    const { text, kind } = lines[block.head] as Line;
    const wording = text.replace(/\d+/g, '');
    const seen = sightings.get(wording) ?? 0;
    sightings.set(wording, seen + 1);
    let weight = WEIGHT[block.signal] * SEEN_BEFORE ** Math.log2(1 + seen);
    if (!failing[block.head]) weight *= OUTSIDE_FAILING_STEP;
    if (kind !== 'exit' && alsoPasses(baseline, text)) weight *= ALSO_PASSES;
    // Of equals, the one nearer the end is likelier to have stopped the job.
    scores.addBlock(block, weight * (0.9 + (0.1 * block.head) / lines.length));
  }
  return scores.values;
}
