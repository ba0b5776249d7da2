import { clip, type JobStatus, type Line, type LogSummary } from '../line.ts';
import { type Dialect, type DialectReader, noteRef, repoOfUrl, STEP_NAME_CHARS } from './dialect.ts';

const RESULTS: Record<string, JobStatus> = {
  SUCCESS: 'passed',
  FAILURE: 'failed',
  UNSTABLE: 'failed',
  ABORTED: 'cancelled',
  NOT_BUILT: 'cancelled',
};
const CLOCK_STAMP = /^\d\d:\d\d:\d\d(?:\.\d{3})? {1,2}/;
const FAILED = /^(?:ERROR: script returned exit code|Build step '.*' marked build as failure)/;

class JenkinsReader implements DialectReader {
  readonly #summary: LogSummary;
  #stage = '';
  #lastWorkingStage = '';
  #parallel = false;

  constructor(summary: LogSummary) {
    this.#summary = summary;
  }

  unmark(body: string): string {
    return body.replace(CLOCK_STAMP, '');
  }

  read(line: Line): void {
    const { text } = line;
    const stage = /^\[Pipeline\] \{ \((.+)\)$/.exec(text)?.[1];
    if (stage) this.#stage = clip(stage, STEP_NAME_CHARS);
    line.step = this.#stage;
    this.#parallel ||= text === '[Pipeline] parallel';
    const result = RESULTS[/^Finished: ([A-Z_]+)$/.exec(text)?.[1] ?? ''];
    if (result) this.#summary.status = result;
    if (stage) line.kind = 'command';
    else if (result || /^\[Pipeline\] |^Stage ".*" skipped due to /.test(text)) line.kind = 'runner';
    else if (FAILED.test(text)) {
      line.kind = 'exit';
      // Parallel stages interleave their output, so none can be singled out.
      line.step = this.#parallel ? '' : this.#lastWorkingStage;
    } else if (text) {
      if (!this.#stage.startsWith('Declarative: Post')) this.#lastWorkingStage = this.#stage;
      this.#noteCheckout(text);
    }
  }

  end(): void {
    this.#summary.cutShort = !this.#summary.status;
  }

  #noteCheckout(text: string): void {
    const summary = this.#summary;
    const [, node, job] =
      /^(?:Running|Building remotely|Building)(?: on (\S+))? .{0,200}?\/workspace\/([^\s@]+)/.exec(text) ?? [];
    if (node) summary.facts.runner ??= node;
    if (job) summary.job ??= job;
    const repo = repoOfUrl(/^(?:Cloning repository|Fetching upstream changes from) (\S+)$/.exec(text)?.[1] ?? '');
    if (repo) summary.repo ??= repo;
    const [, commit, ref] = /^Checking out Revision ([0-9a-f]{40,64}) \((\S+)\)$/.exec(text) ?? [];
    if (commit && ref) {
      summary.commit ??= commit;
      noteRef(summary, ref);
    }
  }
}

export const jenkins: Dialect = {
  signature:
    /(?:^|[\]\d] {1,2}|\[0m)(?:Started by (?:user|timer|upstream project|an SCM change|GitHub push|remote host)|\[Pipeline\] )/,
  open: (summary) => new JenkinsReader(summary),
};
