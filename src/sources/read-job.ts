import { createHash, type Hash } from 'node:crypto';
import { basename, resolve } from 'node:path';
import type { JobStatus, Line, LogSummary } from '../logs/line.ts';
import type { Bytes } from '../logs/read/decode.ts';
import type { TestResult } from '../logs/read/junit.ts';
import { parseLog } from '../logs/read/parse-log.ts';
import { safeText } from '../logs/read/redact.ts';
import type { BatchedJob, StepTiming } from '../store/clickhouse/job-batch.ts';
import type { Job, LogState } from '../store/job.ts';
import type { Reading } from '../store/postgres/ledger.ts';
import type { JobDetails, JobInput } from './job-input.ts';
import { type Problem, problemWith } from './problem.ts';

/** The repository of a job that names none. */
const LOCAL_REPO = 'local';
const MAX_STEPS = 1000;
const REMARK_STEP = 'CI provider';

export interface JobSink {
  addLine(line: Line): void;
  addTest(test: TestResult): void;
  /** Closes a job, and returns a number that stands for what was added since the last one. */
  endJob(): number;
}

export type ReadJob = BatchedJob & Reading;

export interface JobsRead {
  jobs: ReadJob[];
  problems: Problem[];
}

/** Gathers what one job's lines and tests say as they stream past. */
class Tally {
  summary: LogSummary = { cutShort: false, facts: {} };
  readonly steps: StepTiming[] = [];
  slot = 0;
  firstLine = 0;
  lastLine = 0;
  hasText = false;
  tests: JobStatus | undefined;
  #stepStart = 0;

  line({ n, time, step, text }: Line): void {
    this.firstLine ||= n;
    this.lastLine = n;
    this.hasText ||= text !== '';
    if (!time) return;
    const current = this.steps.at(-1);
    if (current) current.seconds = Math.max(0, time - this.#stepStart) / 1000;
    if (!step || step === current?.name || this.steps.length >= MAX_STEPS) return;
    this.steps.push({ name: step, seconds: 0 });
    this.#stepStart = time;
  }

  /** Numbers a line that follows the log and is no part of it. */
  remark(text: string, time = 0): Line {
    const n = ++this.lastLine;
    this.firstLine ||= n;
    return { n, time, step: REMARK_STEP, kind: 'error', text: `[${REMARK_STEP}] ${text}` };
  }
}

async function* hashed(bytes: Bytes, hash: Hash): AsyncGenerator<Uint8Array> {
  for await (const chunk of bytes) {
    hash.update(chunk);
    yield chunk;
  }
}

const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 10);

/**
 * A job outside a manifest is known by its file's name and content, so a file that is read twice or moved is one job.
 * Two runs can print the same bytes if the log has no times, so there the path counts as well.
 */
function looseId({ origin }: JobInput, tally: Tally, digest: string, shared: boolean): string {
  const place = tally.summary.startTime === undefined ? resolve(origin.file) : '';
  const name = shared && tally.summary.job ? tally.summary.job : safeText(basename(origin.file));
  return `${name}@${shortHash(`${digest}\n${place}\n${tally.firstLine}`)}`;
}

function logState(input: JobInput, tally: Tally, logFailed: boolean): LogState {
  if (input.log.length === 0) return input.expired ? 'expired' : 'none';
  if (!tally.hasText) return 'unreadable';
  return logFailed || tally.summary.cutShort ? 'cut-short' : 'whole';
}

function describe(
  { given, guessed }: JobInput,
  { summary, tests, firstLine, lastLine }: Tally,
): Omit<Job, 'id' | 'log'> {
  const { startTime, endTime } = summary;
  return {
    repo: given.repo ?? summary.repo ?? LOCAL_REPO,
    name: given.name ?? summary.job ?? safeText(guessed.name ?? 'job'),
    nameInLog: summary.job ?? '',
    workflow: given.workflow ?? (given.name ? '' : (summary.workflow ?? '')),
    // Output that doesn't say how it ended was handed over because it failed.
    status: given.status ?? summary.status ?? tests ?? 'failed',
    time: given.time ?? startTime ?? guessed.time ?? Date.now(),
    seconds: given.seconds ?? (startTime && endTime ? Math.max(0, endTime - startTime) / 1000 : 0),
    commit: given.commit ?? summary.commit ?? '',
    base: given.base ?? summary.base ?? '',
    branch: given.branch ?? summary.branch ?? '',
    pullRequest: given.pullRequest ?? summary.pullRequest ?? 0,
    run: given.run ?? (guessed.run ? shortHash(guessed.run) : ''),
    firstLine,
    lastLine,
  };
}

export const sizesOf = ({ log, reports }: JobInput): number[] => [...log, ...reports].map((content) => content.size);

async function readReports(input: JobInput, sink: JobSink, tally: Tally, hash: Hash): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const report of input.reports) {
    const { parseJUnit } = await import('../logs/read/junit.ts');
    try {
      const { time } = await parseJUnit(hashed(report.bytes, hash), (test) => {
        if (test.status === 'failed') tally.tests = 'failed';
        sink.addTest(test);
      });
      tally.tests ??= 'passed';
      tally.summary.startTime ??= time;
    } catch (error) {
      problems.push(problemWith(report.name, error));
    }
  }
  return problems;
}

/**
 * Streams a job's reports and log into `sink`. It gives several jobs for a file that holds several, and none for a loose
 * file with nothing usable in it. A manifest's job stands even if its files don't. A download that breaks throws,
 * after the job's slot in the sink is closed.
 */
export async function readJob(input: JobInput, sink: JobSink): Promise<JobsRead> {
  const { id } = input.given;
  const hash = createHash('sha1');
  const tallies: Tally[] = [];
  let tally = new Tally();
  const jobEnd = (summary: LogSummary): void => {
    if (input.remark) sink.addLine(tally.remark(input.remark, summary.endTime));
    tallies.push(Object.assign(tally, { summary, slot: sink.endJob() }));
    tally = new Tally();
  };
  const line = (line: Line): void => {
    tally.line(line);
    sink.addLine(line);
  };
  const problems = await readReports(input, sink, tally, hash);
  let logFailed = false;
  if (input.log.length === 0) jobEnd(tally.summary);
  else {
    const parts = input.log.map(({ bytes, step }) => ({ bytes: hashed(bytes, hash), step }));
    await parseLog(parts, { line, jobEnd }, { splitJobs: id === undefined }).catch((error) => {
      problems.push(problemWith(input.log.length === 1 ? (input.log[0]?.name ?? '') : input.origin.file, error));
      logFailed = true;
    });
  }
  const digest = hash.digest('hex');
  const shared = tallies.length > 1;
  const guessed: JobDetails = shared ? { ...input.guessed, run: digest } : input.guessed;
  const jobs = tallies
    .filter((read) => id !== undefined || read.hasText || read.tests)
    .map((read) => ({
      slot: read.slot,
      job: {
        id: id ?? looseId(input, read, digest, shared),
        log: logState(input, read, logFailed),
        ...describe({ ...input, guessed }, read),
      },
      steps: input.steps?.length ? input.steps.slice(0, MAX_STEPS) : read.steps,
      facts: read.summary.facts,
      sizes: sizesOf(input),
      digest,
      faults: problems.length,
    }));
  return { jobs, problems };
}
