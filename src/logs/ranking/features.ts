import { alsoPasses } from '../baseline.ts';
import { LINE_KINDS, type Line } from '../line.ts';
import { bare } from '../structure/bare.ts';
import type { Block } from '../structure/blocks.ts';
import { isCaret, isCodeGutter, isFrame, isLibraryFrame } from '../structure/frames.ts';
import { isBoilerplate } from '../structure/generic.ts';
import { isDiagnostic, isRoutine, type Signal } from '../structure/signals.ts';
import type { Candidates } from './candidates.ts';
import { costOf } from './prior.ts';

/** A value for each candidate. */
export type Column = Float32Array;

const SIGNALS: Signal[] = ['warning', 'hint', 'logged', 'outcome', 'error', 'test'];
const FAR = 10_000;

/** How many of these sorted positions are at or before `at`. */
function countUpTo(positions: readonly number[], at: number): number {
  let [low, high] = [0, positions.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((positions[middle] as number) <= at) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The weighted mean of each value's neighbours, with weights that fall by a factor of e over `reach` lines. */
export function smoothed(values: Column, indexes: readonly number[], reach: number, directions = [1, -1]): Column {
  const [sums, weights] = [new Float32Array(values.length), new Float32Array(values.length)];
  for (const direction of directions) {
    let [sum, weight] = [0, 0];
    for (let at = direction > 0 ? 0 : values.length - 1; at >= 0 && at < values.length; at += direction) {
      const kept = Math.exp(-Math.abs((indexes[at] as number) - (indexes[at - direction] ?? 0)) / reach);
      sum = sum * kept + (values[at] as number);
      weight = weight * kept + 1;
      (sums[at] as number) += sum;
      (weights[at] as number) += weight;
    }
  }
  return sums.map((sum, at) => sum / (weights[at] as number));
}

/** Describes each candidate by its own shape, its block, its step and what stands around it. No feature names a tool. */
export function structureColumns({
  lines,
  baseline,
  spans,
  blocks,
  indexes,
  prior,
  seenBefore,
  seenInAll,
}: Candidates): Column[] {
  const column = (value: (at: number, row: number) => number | boolean): Column =>
    Float32Array.from(indexes, (at, row) => Number(value(at, row)));
  const lineAt = (at: number): Line => lines[at] as Line;
  const chars = new Float64Array(lines.length + 1);
  for (const [at, line] of lines.entries()) chars[at + 1] = (chars[at] as number) + costOf(line);
  const between = (from: number, to: number): number => (chars[to + 1] as number) - (chars[from] as number);
  const timesOf = (at: number): number => seenInAll[at] as number;

  const spanStarts = spans.map(({ first }) => first);
  const spanOf = (at: number) => [spans[countUpTo(spanStarts, at) - 1]].find((span) => span && at <= span.last);
  const within = indexes.map(spanOf);
  const blockStarts = blocks.map(({ first }) => first);
  const lastBlock = indexes.map((at) => blocks[countUpTo(blockStarts, at) - 1]);
  const ofBlock = (value: (block: Block, at: number) => number | boolean): Column =>
    column((at, row) => (lastBlock[row] ? value(lastBlock[row], at) : -1));
  const shapes = indexes.map((at) => bare(lineAt(at).text));
  const ofText = (value: (text: string, tag: string) => number | boolean): Column =>
    column((_, row) => value(shapes[row]?.text.trim() ?? '', shapes[row]?.tag ?? ''));

  const around = (positions: number[]): Column[] => {
    const passed = indexes.map((at) => countUpTo(positions, at));
    return [
      column((at, row) => at - (positions[(passed[row] as number) - 1] ?? at - FAR)),
      column((at, row) => (positions[passed[row] as number] ?? at + FAR) - at),
    ];
  };
  const bySignal = SIGNALS.flatMap((signal) => {
    const heads = blocks.filter((block) => block.signal === signal).map(({ head }) => head);
    const failing = heads.filter(spanOf);
    return [
      ...around(heads),
      column((at) => countUpTo(heads, at + 20) - countUpTo(heads, at - 20)),
      column((at) => countUpTo(failing, at)),
      column((at) => failing.length - countUpTo(failing, at)),
    ];
  });
  const where = (test: (line: Line) => boolean): number[] => [...lines.keys()].filter((at) => test(lineAt(at)));

  const best = indexes.reduce((most, at) => Math.max(most, prior[at] as number), 0);
  const relative = column((at) => (prior[at] as number) / best);
  const passes = column((at) => (baseline.length > 0 ? alsoPasses(baseline, lineAt(at).text) : 0.5));
  const frames = ofText((text) => isFrame(text) && (isLibraryFrame(text) ? 2 : 1));
  const routine = ofText(isRoutine);
  const indent = column((_, row) => shapes[row]?.indent ?? 0);
  const repeats = column((at) => Math.log(timesOf(at)));
  return [
    column((at) => prior[at] as number),
    ...[relative, passes, frames, routine, indent, repeats].flatMap((values) => [values, smoothed(values, indexes, 4)]),
    column((at) => LINE_KINDS.indexOf(lineAt(at).kind)),
    column((at) => costOf(lineAt(at))),
    column((at) => seenBefore[at] as number),
    column((at) => lines.length - at),
    ofText((text) => isCodeGutter(text) || isCaret(text)),
    ofText(isBoilerplate),
    ofText(isDiagnostic),
    ofText((_, tag) => tag !== ''),
    column((at, row) => (within[row] ? between(at, within[row].last) : -1)),
    column((at, row) => (within[row] ? between(within[row].first, at) : -1)),
    column((at) => countUpTo(spanStarts, at)),
    column((at) => spans.length - countUpTo(spanStarts, at)),
    ofBlock(({ signal }) => SIGNALS.indexOf(signal)),
    ofBlock(({ last }, at) => at - last),
    ofBlock(({ head }, at) => at - head),
    ofBlock(({ first }, at) => between(first, at)),
    ofBlock(({ first, last }) => last - first),
    ofBlock(({ head }) => timesOf(head)),
    ofBlock(({ head }) => seenBefore[head] as number),
    ofBlock(({ head }) => (prior[head] as number) / best),
    ...bySignal,
    ...around(where(({ text }) => !text)),
    ...around(where(({ kind }) => kind === 'command')),
  ];
}
