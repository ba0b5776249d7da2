import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { LINE_KINDS, type Line } from '../../logs/line.ts';
import type { TestResult } from '../../logs/read/junit.ts';
import type { Facts, Job } from '../job.ts';
import { ROWS } from './connection.ts';
import type { ClickHouse } from './engine.ts';
import { RowFile } from './row-file.ts';

export interface StepTiming {
  name: string;
  seconds: number;
}

export interface BatchedJob {
  /** Marks the job's rows. A loose log has no id until all of it has been read. */
  slot: number;
  job: Job;
  steps: StepTiming[];
  facts: Facts;
}

/** The files that hold a batch's rows. */
export type SpooledRows = Record<'lines' | 'tests', string | undefined>;

/** A row's place among the jobs, from 1, or 0 if its job is not among them. */
const PLACE = 'transform(toUInt64(slot), {slots:Array(UInt64)}, arrayEnumerate({slots:Array(UInt64)}), 0)';
const OWNER = `{repos:Array(String)}[${PLACE}], {ids:Array(String)}[${PLACE}]`;
const JOB_TIME = `{times:Array(Int64)}[${PLACE}]`;
const IS_KEPT = `${PLACE} > 0`;
// One thread and bounded blocks keep memory flat however large the log is.
const LOAD_SETTINGS = `SETTINGS max_threads = 1, max_insert_threads = 1, max_block_size = 8192,
  min_insert_block_size_bytes = 50000000, input_format_parallel_parsing = 0`;

const LOAD_LINES = `
  INSERT INTO log_lines (repo, job_id, n, time, step, kind, text)
  SELECT ${OWNER}, n, fromUnixTimestamp64Milli(if(ms > 0, toInt64(ms), ${JOB_TIME})), step, kind, text
  FROM ${ROWS} WHERE ${IS_KEPT} ${LOAD_SETTINGS}`;
const LINE_ROW = 'slot Float64, n UInt32, ms Float64, kind Int8, step String, text String';

const LOAD_TESTS = `
  INSERT INTO tests (repo, job_id, n, time, suite, name, status, seconds, detail)
  SELECT ${OWNER}, n, fromUnixTimestamp64Milli(${JOB_TIME}), suite, name, status, seconds, detail
  FROM ${ROWS} WHERE ${IS_KEPT} ${LOAD_SETTINGS}`;
const TEST_ROW = 'slot Float64, n UInt32, suite String, name String, status String, seconds Float64, detail String';

function jobRow({ job, steps, facts }: BatchedJob): object {
  const { id, name, nameInLog, time, pullRequest, firstLine, lastLine, ...same } = job;
  const iso = new Date(time).toISOString().replace('T', ' ').slice(0, -1);
  return {
    ...same,
    job_id: id,
    job: name,
    name_in_log: nameInLog,
    time: iso,
    pull_request: pullRequest,
    first_line: firstLine,
    last_line: lastLine,
    steps,
    facts,
  };
}

/** The redacted lines and tests of several whole jobs, gathered on disk for one insert. */
export class JobBatch {
  readonly #lines: RowFile;
  readonly #tests: RowFile;
  #slot: number;
  #testCount = 0;

  constructor(spool: string, firstSlot = 0) {
    this.#slot = firstSlot;
    const name = join(spool, randomUUID());
    this.#lines = new RowFile(`${name}.lines`);
    this.#tests = new RowFile(`${name}.tests`);
  }

  get bytes(): number {
    return this.#lines.bytes + this.#tests.bytes;
  }

  addLine(line: Line): void {
    const file = this.#lines;
    file.float64(this.#slot);
    file.uint32(line.n);
    file.float64(line.time);
    file.uint8(LINE_KINDS.indexOf(line.kind));
    file.string(line.step);
    file.string(line.text);
  }

  addTest(test: TestResult): void {
    const file = this.#tests;
    file.float64(this.#slot);
    file.uint32(++this.#testCount);
    for (const text of [test.suite, test.name, test.status]) file.string(text);
    file.float64(test.seconds);
    file.string(test.detail);
  }

  /** Closes the slot of the rows added since the last call, and returns it. */
  endJob(): number {
    this.#testCount = 0;
    return this.#slot++;
  }

  /** Hands the rows over, for another batch to take in. */
  release(): SpooledRows {
    return { lines: this.#lines.release(), tests: this.#tests.release() };
  }

  take({ lines, tests }: SpooledRows): void {
    if (lines) this.#lines.take(lines);
    if (tests) this.#tests.take(tests);
  }

  /** Inserts the rows of these jobs, and drops those of any other slot. */
  async insert(clickhouse: ClickHouse, jobs: BatchedJob[]): Promise<void> {
    const params = {
      slots: jobs.map(({ slot }) => slot),
      repos: jobs.map(({ job }) => job.repo),
      ids: jobs.map(({ job }) => job.id),
      times: jobs.map(({ job }) => job.time),
    };
    for (const [file, sql, structure] of [
      [this.#lines, LOAD_LINES, LINE_ROW],
      [this.#tests, LOAD_TESTS, TEST_ROW],
    ] as const) {
      file.flush();
      if (file.bytes > 0) await clickhouse.load(sql, params, { path: file.path, structure });
    }
    await clickhouse.insert('jobs', jobs.map(jobRow));
  }

  discard(): void {
    this.#lines.remove();
    this.#tests.remove();
  }
}
