import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Baseline, PassingLines } from '../../src/logs/baseline.ts';
import { Condenser } from '../../src/logs/condense.ts';
import type { Line } from '../../src/logs/line.ts';
import { candidatesOf } from '../../src/logs/ranking/candidates.ts';
import { type Column, structureColumns } from '../../src/logs/ranking/features.ts';
import { termsOf } from '../../src/logs/ranking/words.ts';
import { parseLog } from '../../src/logs/read/parse-log.ts';

type Range = [first: number, last: number];

interface Label {
  log: string;
  passing?: string;
  repo: string;
  lines: Range[];
  /** Other places where the same text stands. */
  also?: Range[];
}

/** One labelled log. */
export interface Sample {
  set: string;
  log: string;
  /** The repository's name without its owner, so that forks stay together. */
  project: string;
  lines: Line[];
  baseline: Baseline;
  /** The numbers of the labelled lines, for each place where they stand. */
  wanted: number[][];
  indexes: number[];
  isWanted: boolean[];
  columns: Column[];
  terms: string[][];
}

const read = (path: string, line: (line: Line) => void): Promise<void> =>
  parseLog([{ bytes: createReadStream(path) }], { line, jobEnd() {} });

async function sampleOf(folder: string, set: string, label: Label): Promise<Sample> {
  const [condenser, passing] = [new Condenser(), new PassingLines()];
  await read(join(folder, set, label.log), (line) => condenser.add(line));
  if (label.passing) await read(join(folder, set, label.passing), ({ text }) => passing.add(text));
  const [lines, baseline] = [condenser.lines(), label.passing ? [passing] : []];
  const wanted = [label.lines, ...(label.also ?? []).map((range) => [range])].map((ranges) =>
    lines.filter(({ n, text }) => text && ranges.some(([first, last]) => n >= first && n <= last)).map(({ n }) => n),
  );
  const anywhere = new Set(wanted.flat());
  const candidates = candidatesOf(lines, baseline);
  const chosen = candidates.indexes.map((at) => lines[at] as Line);
  return {
    set,
    log: label.log,
    project: label.repo.replace(/.*\//, '').toLowerCase(),
    lines,
    baseline,
    wanted,
    indexes: candidates.indexes,
    isWanted: chosen.map(({ n }) => anywhere.has(n)),
    columns: structureColumns(candidates),
    terms: chosen.map(({ text }) => termsOf(text)),
  };
}

/** `folder` has a folder for each set, with its logs and a `labels.jsonl`. */
export async function readSamples(folder: string): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const set of readdirSync(folder).sort()) {
    const labels = readFileSync(join(folder, set, 'labels.jsonl'), 'utf8')
      .trim()
      .split('\n');
    for (const label of labels) samples.push(await sampleOf(folder, set, JSON.parse(label)));
  }
  return samples;
}
