import { BadInput } from '../bad-input.ts';
import { buildkite } from '../dialects/buildkite.ts';
import { type Dialect, type DialectReader, STEP_NAME_CHARS } from '../dialects/dialect.ts';
import { github } from '../dialects/github.ts';
import { gitlab } from '../dialects/gitlab.ts';
import { jenkins } from '../dialects/jenkins.ts';
import { plain } from '../dialects/plain.ts';
import { taskcluster } from '../dialects/taskcluster.ts';
import { travis } from '../dialects/travis.ts';
import { ANALYSED_LINE_CHARS, clip, type Line, type LogSummary } from '../line.ts';
import { anyOf } from '../patterns.ts';
import { type Bytes, MAX_LINE_CHARS } from './decode.ts';
import { type Envelope, EnvelopeOpener } from './envelope.ts';
import { FactCollector } from './facts.ts';
import { Redactor, safeText } from './redact.ts';
import { visibleText } from './terminal.ts';
import { wholeLines } from './whole-lines.ts';

const DIALECTS: Dialect[] = [github, gitlab, travis, buildkite, jenkins, taskcluster];
const ANY_SIGNATURE = anyOf(DIALECTS.map((dialect) => dialect.signature));

/** A log is one part, except in a run archive that has only a file for each step. */
export interface LogPart {
  bytes: Bytes;
  step?: string | undefined;
}

export interface LogSink {
  line(line: Line): void;
  /** Ends the job that the lines since the last call belong to. `gh run view --log` prints several in one file. */
  jobEnd(summary: LogSummary): void;
}

/** Turns the opened lines of one job into clean ones. */
class JobParser {
  readonly summary: LogSummary = { cutShort: false, facts: {} };
  readonly #redactor = new Redactor();
  readonly #facts = new FactCollector(this.summary.facts);
  #reader: DialectReader = plain.open(this.summary);
  #recognised = false;
  #step = { raw: '', safe: '' };

  /** `raw` still has its envelope, by which some CI systems are known. */
  recognise(raw: string): void {
    if (this.#recognised) return;
    const start = raw.slice(0, ANALYSED_LINE_CHARS).replace('\ufeff', '');
    const dialect = ANY_SIGNATURE.test(start) && DIALECTS.find(({ signature }) => signature.test(start));
    if (!dialect) return;
    this.#reader = dialect.open(this.summary);
    this.#recognised = true;
  }

  parse(envelope: Envelope, n: number): Line {
    const line: Line = { n, time: envelope.time, step: '', kind: 'output', text: '' };
    const body = this.#reader.unmark?.(envelope.body, line) ?? envelope.body;
    const text = this.#redactor.redact(visibleText(body));
    line.text = text.length > ANALYSED_LINE_CHARS ? text.slice(0, ANALYSED_LINE_CHARS) : text;
    this.#reader.read(line, envelope);
    line.text = text;
    if (line.step !== this.#step.raw) this.#step = { raw: line.step, safe: clip(safeText(line.step), STEP_NAME_CHARS) };
    line.step = this.#step.safe;
    if (line.kind === 'output') this.#facts.read(text);
    if (line.time > 0) {
      this.summary.startTime ??= line.time;
      this.summary.endTime = line.time;
    }
    return line;
  }

  end(name: string | undefined): LogSummary {
    this.#reader.end();
    if (name) this.summary.job = safeText(name);
    return this.summary;
  }
}

class LogParser {
  readonly #sink: LogSink;
  readonly #splitJobs: boolean;
  readonly #opener = new EnvelopeOpener();
  #job = new JobParser();
  #jobName: string | undefined;
  #n = 0;
  /** A line is held until the next shows whether it continues, since a secret may straddle the two. */
  #held: Envelope | undefined;
  #heldN = 0;
  hasText = false;

  constructor(sink: LogSink, splitJobs: boolean) {
    this.#sink = sink;
    this.#splitJobs = splitJobs;
  }

  push(raw: string, step: string | undefined): void {
    const envelope = this.#opener.open(raw);
    envelope.step ??= step;
    const held = this.#held;
    if (envelope.continues && held && held.stream === envelope.stream && held.body.length < MAX_LINE_CHARS) {
      held.body += envelope.body;
      this.#n++;
      return;
    }
    this.#release();
    if (envelope.job !== undefined && envelope.job !== this.#jobName) {
      if (this.#splitJobs && this.#jobName !== undefined) this.endJob();
      this.#jobName = envelope.job;
    }
    this.#job.recognise(raw);
    this.#held = envelope;
    this.#heldN = ++this.#n;
  }

  endJob(): void {
    this.#release();
    this.#sink.jobEnd(this.#job.end(this.#jobName));
    this.#job = new JobParser();
  }

  #release(): void {
    if (!this.#held) return;
    const line = this.#job.parse(this.#held, this.#heldN);
    this.#held = undefined;
    this.hasText ||= line.text !== '';
    this.#sink.line(line);
    // Continuations moved up into their first line. They stay as empty lines, so that numbers match the file.
    for (let n = line.n + 1; n <= this.#n; n++) this.#sink.line({ ...line, n, kind: 'output', text: '' });
  }
}

/** Streams a log into `sink` as clean, redacted lines. If reading fails, what was read is delivered before the error. */
export async function parseLog(parts: Iterable<LogPart>, sink: LogSink, { splitJobs = false } = {}): Promise<void> {
  const parser = new LogParser(sink, splitJobs);
  try {
    for (const { bytes, step } of parts) {
      for await (const lines of wholeLines(bytes)) for (const raw of lines) parser.push(raw, step);
    }
  } finally {
    parser.endJob();
  }
  if (!parser.hasText) throw new BadInput('the log is empty');
}
