import type { Line, LogSummary } from '../line.ts';
import { type Dialect, type DialectReader, noteRef } from './dialect.ts';

const SECTION = /section_(start|end):(\d{1,11}):([\w.-]{1,120})(?:\[[^\]]{0,100}\])?/g;
/** The runner runs these after the script, whether or not it failed. */
const WRAP_UP = /^(?:after_script|cleanup_file_variables|archive_cache\w*|upload_artifacts_on_failure)$/;
const PREPARATION = /^(?:prepare_\w+|get_sources|)$/;

class GitLabReader implements DialectReader {
  readonly #summary: LogSummary;
  readonly #sections: string[] = [];
  #lastWorkingSection = '';
  #time = 0;
  #started = false;

  constructor(summary: LogSummary) {
    this.#summary = summary;
  }

  unmark(body: string, line: Line): string {
    // The runner echoes commands in green. An uncoloured `$` may be a tool's own.
    if (body.includes('[32;1m$ ')) line.kind = 'command';
    if (!body.includes('section_')) return body;
    return body.replace(SECTION, (_, edge: string, seconds: string, name: string) => {
      this.#time = Number(seconds) * 1000;
      if (edge === 'start') {
        this.#sections.push(name);
        line.kind = 'command';
      } else if (this.#sections.includes(name)) this.#sections.length = this.#sections.lastIndexOf(name);
      return '';
    });
  }

  read(line: Line): void {
    const { text } = line;
    line.time = Math.max(line.time, this.#time);
    line.step = this.#sections.at(-1) ?? '';
    const wrappingUp = WRAP_UP.test(this.#sections[0] ?? '');
    if (line.step && !wrappingUp && text) this.#lastWorkingSection = line.step;
    if (wrappingUp && line.step !== 'after_script') line.kind = 'runner';
    if (PREPARATION.test(line.step)) this.#notePreparation(text);
    if (text === 'Job succeeded') this.#summary.status = 'passed';
    if (text.startsWith("Job's log exceeded limit of")) this.#summary.cutShort = true;
    if (text.startsWith('ERROR: Job failed')) {
      this.#summary.status = /^ERROR: Job failed: cancell?ed/.test(text) ? 'cancelled' : 'failed';
      line.kind = /^ERROR: Job failed(?:: (?:exit (?:code|status)|command terminated|cancel)|$)/.test(text)
        ? 'exit'
        : 'error';
      line.step = this.#lastWorkingSection;
    }
  }

  end(): void {
    this.#summary.cutShort ||= this.#started && !this.#summary.status;
  }

  #notePreparation(text: string): void {
    const summary = this.#summary;
    this.#started ||= text.startsWith('Running with gitlab-runner');
    const runner = /^ {2}on (.{1,200}?) [\w-]{6,12}(?:, system ID: \S+)?$/.exec(text)?.[1];
    if (runner) summary.facts.runner ??= runner;
    const repo = /Git repository in \S{0,200}\/builds\/(?:[\w-]+\/\d+\/)?(\S{1,200})\/\.git\/$/.exec(text)?.[1];
    if (repo) summary.repo ??= repo;
    const [, commit, ref] =
      /^Checking out ([0-9a-f]{7,64}) as (?:detached HEAD \(ref is )?(\S{1,300}?)\)?\.\.\.$/.exec(text) ?? [];
    if (commit && ref) {
      summary.commit ??= commit;
      noteRef(summary, ref);
      // A merged-results pipeline checks out a merge commit, so that commit names the tested code.
      if (ref.endsWith('/merge')) summary.base ??= commit;
    }
  }
}

export const gitlab: Dialect = {
  signature: /Running with gitlab-(?:ci-multi-)?runner |section_start:\d+:/,
  open: (summary) => new GitLabReader(summary),
};
