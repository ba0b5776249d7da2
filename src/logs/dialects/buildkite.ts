import { clip, type Line, type LogSummary } from '../line.ts';
import { type Dialect, type DialectReader, repoOfUrl, STEP_NAME_CHARS } from './dialect.ts';

/** Go's test results and the headers of a diff look like group headers, but belong to the output. */
const GROUP = /^(?:---|\+\+\+|~~~) (?!(?:FAIL|PASS|SKIP):|[ab]\/|\/dev\/null|[Ee]xpected$|[Aa]ctual$)(.+)/;
const FAILED = /^(?:🚨 )?Error: The command (?:exited with status|was interrupted)/;
const AFTER_COMMAND = /^(?:Running .*(?:post-command|pre-exit) hook|Uploading artifacts)/;

class BuildkiteReader implements DialectReader {
  readonly #summary: LogSummary;
  #step = '';
  #commandEnded = false;

  constructor(summary: LogSummary) {
    this.#summary = summary;
  }

  read(line: Line): void {
    const { text } = line;
    const group = GROUP.exec(text)?.[1];
    if (group) {
      this.#step = clip(group, STEP_NAME_CHARS);
      this.#commandEnded ||= AFTER_COMMAND.test(group);
      line.kind = 'command';
    } else if (FAILED.test(text)) {
      this.#summary.status = 'failed';
      line.kind = 'exit';
    } else if (text === '^^^ +++' || text.startsWith('user command error:')) line.kind = 'runner';
    else if (this.#step === 'Preparing working directory') this.#noteCheckout(text);
    line.step = this.#step;
  }

  end(): void {
    if (this.#commandEnded) this.#summary.status ??= 'passed';
  }

  #noteCheckout(text: string): void {
    const repo = repoOfUrl(/^\$ git (?:clone .*--|remote set-url origin) (\S+)/.exec(text)?.[1] ?? '');
    if (repo) this.#summary.repo ??= repo;
    const pipeline = /^\$ cd \S*\/builds\/[^/]+\/[^/]+\/([\w.-]+)$/.exec(text)?.[1];
    if (pipeline) this.#summary.workflow ??= pipeline;
    const commit = /^\$ git checkout -f ([0-9a-f]{40,64})$/.exec(text)?.[1];
    if (commit) this.#summary.commit ??= commit;
  }
}

export const buildkite: Dialect = {
  signature: /_bk;t=\d|^~~~ (?:Running|Preparing) /,
  open: (summary) => new BuildkiteReader(summary),
};
