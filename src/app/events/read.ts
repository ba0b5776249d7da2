import { stat } from 'node:fs/promises';
import { BadInput } from '../../logs/bad-input.ts';
import { type Bytes, splitLines } from '../../logs/read/decode.ts';
import { fileContent } from '../../sources/content.ts';
import type { Mapping } from '../../sources/events/mapping.ts';
import { EventReader } from '../../sources/events/reader.ts';
import { asBadInput, Problem, problemWith } from '../../sources/problem.ts';
import type { Store } from '../../store/store.ts';
import { Intake, type IntakeOptions, type StreamReport } from './intake.ts';

/** Bounds the memory that an input of any size takes. */
export const BATCH_EVENTS = 50_000;
const NAMED_ROWS = 10;

export interface ReadOptions extends IntakeOptions {
  /** The stream's name, if the user gave one. */
  stream: string | undefined;
  onProblem(problem: Problem): void;
}

/** One input's lines on their way to events, with its problems told under its name. */
export class Reading {
  readonly reader: EventReader;
  readonly #file: string;
  readonly #options: ReadOptions;
  #badRows = 0;
  #isOpen = false;
  #hasEnded = false;
  #isMisencoded = false;

  constructor(file: string, mapping: Mapping, writtenAt: number | undefined, options: ReadOptions) {
    this.#file = file;
    this.#options = options;
    const onBadRow = (error: BadInput): void => {
      if (++this.#badRows <= NAMED_ROWS || writtenAt === undefined) options.onProblem(problemWith(file, error));
    };
    this.reader = new EventReader({ mapping, writtenAt, onBadRow });
  }

  /** Reads all of `bytes`, and pauses after each chunk. What was read before a failure is still there to take. */
  async *chunksOf(bytes: Bytes): AsyncGenerator<void> {
    const { onProblem, onNotice } = this.#options;
    try {
      for await (const lines of splitLines(this.#watchingEnd(bytes))) {
        for (const line of lines) this.reader.push(line);
        if (!this.#isMisencoded && lines.some((line) => line.includes('\ufffd'))) {
          this.#isMisencoded = true;
          onNotice(`${this.#file}: bytes that are not UTF-8 are left out. Save it as UTF-8 to keep every letter.`);
        }
        // A last line with no newline comes alone, and must not be taken before it is marked as open.
        if (!this.#hasEnded) yield;
      }
      this.reader.end({ isOpen: this.#isOpen });
      this.reader.refuseUndated();
    } catch (error) {
      this.reader.settle();
      onProblem(problemWith(this.#file, error));
    }
  }

  get unnamedRows(): number {
    return Math.max(0, this.#badRows - NAMED_ROWS);
  }

  async *#watchingEnd(bytes: Bytes): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) {
      // In UTF-16, a newline's byte may be the last but one.
      if (chunk.length > 0) this.#isOpen = !chunk.subarray(-2).some((byte) => byte === 0x0a || byte === 0x0d);
      yield chunk;
    }
    this.#hasEnded = true;
  }
}

async function readFile(store: Store, file: string, options: ReadOptions): Promise<Intake | undefined> {
  const { setup, onProblem } = options;
  const stats = await stat(file).catch((error) => problemWith(file, asBadInput(error)));
  if (stats instanceof Problem) return void onProblem(stats);
  const stream = options.stream ?? setup.streamOf(file);
  const intake = new Intake(file, stream, options);
  let isEmpty = true;
  const tell = (problem: Problem): void => {
    isEmpty = false;
    onProblem(problem);
  };
  const reading = new Reading(file, setup.of(stream), stats.mtimeMs, { ...options, onProblem: tell });
  const save = (): Promise<void> => {
    isEmpty &&= reading.reader.ready === 0;
    return intake.add(store, reading.reader.take());
  };
  for await (const _ of reading.chunksOf(fileContent(file, stats.isFile() ? stats.size : -1).bytes))
    if (reading.reader.ready >= BATCH_EVENTS) await save();
  await save();
  if (reading.unnamedRows > 0) onProblem(new Problem(file, `${reading.unnamedRows} more rows could not be read`));
  if (isEmpty) onProblem(problemWith(file, new BadInput('it holds no events')));
  return intake;
}

/** Stores all the files before it watches any stream, so that their order doesn't matter. */
export async function readEvents(
  store: Store,
  sources: (string | Intake)[],
  options: ReadOptions,
): Promise<StreamReport[]> {
  const intakes: (Intake | undefined)[] = [];
  for (const source of sources)
    intakes.push(typeof source === 'string' ? await readFile(store, source, options) : source);
  const reports: (StreamReport | undefined)[] = [];
  for (const intake of intakes) reports.push(await intake?.report(store));
  return reports.filter((report) => report !== undefined);
}
