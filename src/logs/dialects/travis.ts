import { clip, type Line, type LogSummary } from '../line.ts';
import { type Dialect, type DialectReader, noteRef, repoOfUrl, STEP_NAME_CHARS } from './dialect.ts';

const MARKER = /travis_(fold|time):(start|end):([\w.:=,-]*)/g;
const COMMAND_RESULT = /(?:^The command ".*|") (?:failed and )?exited with (\d+)(?: during .{0,100})?\.$/;
const STOPPED = /^(?:No output has been received in the last|The job exceeded the maximum (?:time limit|log length))/;
const FRAMING = /^(?:Done\. Your build exited with (\d+)|Your build has been stopped|The build has been terminated)/;

class TravisReader implements DialectReader {
  readonly #summary: LogSummary;
  #fold = '';
  #step = '';
  #timerStarted = false;
  #time = 0;

  constructor(summary: LogSummary) {
    this.#summary = summary;
  }

  unmark(body: string): string {
    if (!body.includes('travis_')) return body;
    return body.replace(MARKER, (_, marker: string, edge: string, value: string) => {
      if (marker === 'fold') this.#fold = edge === 'start' ? clip(value, STEP_NAME_CHARS) : '';
      else this.#timerStarted = edge === 'start';
      // Times are in nanoseconds, and only a command's end has them.
      const [, start, finish] = /start=(\d{13})\d*,finish=(\d{13})/.exec(value) ?? [];
      if (start && finish) {
        this.#summary.startTime ??= Number(start);
        this.#time = Number(finish);
      }
      return '';
    });
  }

  read(line: Line): void {
    const { text } = line;
    if (this.#timerStarted && text) {
      this.#timerStarted = false;
      if (text.startsWith('$ ')) this.#openCommand(line);
    }
    line.time ||= this.#time;
    line.step = this.#step || this.#fold;
    const result = text.includes('exited with') && COMMAND_RESULT.exec(text);
    const framing = FRAMING.exec(text);
    if (result) line.kind = result[1] === '0' ? 'runner' : 'exit';
    if (STOPPED.test(text)) line.kind = 'error';
    if (framing) line.kind = 'runner';
    if (framing || line.kind === 'error') this.#summary.status = framing?.[1] === '0' ? 'passed' : 'failed';
  }

  end(): void {
    this.#summary.cutShort = !this.#summary.status;
  }

  #openCommand(line: Line): void {
    line.kind = 'command';
    this.#step = this.#fold || clip(line.text.slice(2), STEP_NAME_CHARS);
    const [, branch, url] = /^\$ git clone (?:--depth=\d+ )?(?:--branch=(\S+) )?(\S+) /.exec(line.text) ?? [];
    const repo = url && this.#fold === 'git.checkout' && repoOfUrl(url);
    if (repo) this.#summary.repo ??= repo;
    const ref = /^\$ git fetch origin (\+refs\/pull\/\S+)/.exec(line.text)?.[1] ?? (repo && branch);
    if (ref) noteRef(this.#summary, ref);
  }
}

export const travis: Dialect = {
  signature: /travis_(?:fold|time):start:/,
  open: (summary) => new TravisReader(summary),
};
