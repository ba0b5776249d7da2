import { clip, type Line, type LineKind, type LogSummary } from '../line.ts';
import type { Envelope } from '../read/envelope.ts';
import { type Dialect, type DialectReader, noteRef, STEP_NAME_CHARS } from './dialect.ts';

const STEP_EXIT = /^##\[error\](?:Process completed with exit code|(?:Bash|PowerShell|Cmd\.exe) exited with code)/;
const CANCELLED = /^##\[error\]The (?:operation|run|job) was cancell?ed/;
const TIMED_OUT = /exceeded the maximum execution time|has timed out after|received a shutdown signal/;
const CHECKOUT_STEP = /^(?:Set up job|Run actions\/checkout|Checkout)/i;

class GitHubReader implements DialectReader {
  readonly #summary: LogSummary;
  #step = 'Set up job';
  #namedStep: string | undefined;
  #group = '';
  #inEcho = false;
  #lastKind: LineKind = 'output';
  #commitFollows = false;
  #checkedOut = false;
  #seen = { start: false, end: false, error: false, cancel: false };

  constructor(summary: LogSummary) {
    this.#summary = summary;
  }

  read(line: Line, envelope: Envelope): void {
    line.kind = line.text.startsWith('##[') ? this.#readTagged(line.text) : this.#readUntagged(line.text, envelope);
    if (envelope.step !== this.#namedStep && line.kind === 'output') line.kind = 'command';
    this.#namedStep = envelope.step;
    this.#lastKind = line.kind;
    line.step = envelope.step ?? this.#step;
  }

  end(): void {
    const { start, end, error, cancel } = this.#seen;
    if (error) this.#summary.status = 'failed';
    else if (cancel) this.#summary.status = 'cancelled';
    else if (end) this.#summary.status = 'passed';
    this.#summary.cutShort = start && !end && !error && !cancel;
  }

  #readTagged(text: string): LineKind {
    if (text.startsWith('##[error]')) {
      this.#inEcho = false;
      const cancelled = CANCELLED.test(text);
      this.#seen[cancelled ? 'cancel' : 'error'] = true;
      return cancelled || (STEP_EXIT.test(text) && !TIMED_OUT.test(text)) ? 'exit' : 'error';
    }
    if (text.startsWith('##[group]Run ')) {
      this.#step = clip(text.slice('##[group]'.length), STEP_NAME_CHARS);
      this.#inEcho = true;
      return 'command';
    }
    if (text.startsWith('##[group]')) this.#group = text.slice('##[group]'.length);
    if (text.startsWith('##[endgroup]')) [this.#inEcho, this.#group] = [false, ''];
    return text.startsWith('##[warning]') ? 'output' : 'runner';
  }

  #readUntagged(text: string, { stamped }: Envelope): LineKind {
    if (this.#inEcho || text.startsWith('[command]')) {
      if (!this.#checkedOut && !this.#inEcho) this.#noteGitCommand(text);
      return 'runner';
    }
    if (!stamped && this.#lastKind === 'error' && this.#summary.startTime) return 'error';
    if (text === 'Post job cleanup.' || text === 'Cleaning up orphan processes') {
      this.#seen.end ||= text.startsWith('Cleaning');
      this.#step = text.startsWith('Post') ? 'Post job cleanup' : 'Complete job';
      return 'command';
    }
    if (!this.#checkedOut && CHECKOUT_STEP.test(this.#step)) this.#noteSetUp(text);
    return 'output';
  }

  #noteGitCommand(text: string): void {
    this.#commitFollows = /git(?:\.exe"?)? log -1 --format=/.test(text);
    const ref = / checkout --progress --force (?:-B \S+ )?(refs\/\S+)$/.exec(text)?.[1];
    if (ref) noteRef(this.#summary, ref);
  }

  #noteSetUp(text: string): void {
    const summary = this.#summary;
    const [, label, value = ''] = /^([A-Z][\w ]{2,30}): '?(.{1,300}?)'?$/.exec(text) ?? [];
    if (label === 'Current runner version' || label === 'Requested labels') this.#seen.start = true;
    if (label === 'Complete job name') summary.job ??= value;
    if (label === 'Syncing repository') summary.repo ??= value;
    if (label === 'Version' && this.#group === 'Runner Image') summary.facts['image version'] = value;
    if (label === 'Job defined at') {
      const [, repo, workflow, ref] = /^([^/]+\/[^/]+)\/\.github\/workflows\/([^@]+)@(\S+)$/.exec(value) ?? [];
      if (repo && workflow && ref) {
        Object.assign(summary, { repo, workflow });
        noteRef(summary, ref);
      }
    }
    const [, head, base] = /^HEAD is now at \w+ Merge ([0-9a-f]{7,64}) into ([0-9a-f]{7,64})$/.exec(text) ?? [];
    if (head && base) Object.assign(summary, { commit: head, base });
    const commit = this.#commitFollows && /^'?([0-9a-f]{40,64})'?$/.exec(text)?.[1];
    if (commit) {
      summary.commit ??= commit;
      this.#checkedOut = true;
    }
  }
}

export const github: Dialect = {
  signature:
    /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z |^(?:\S{20,30} )?##\[(?:group|error|section)\]|^[^\t]{1,500}\t[^\t]{0,500}\t\ufeff?\d{4}-\d\d-\d\dT/,
  open: (summary) => new GitHubReader(summary),
};
