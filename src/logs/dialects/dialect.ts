import type { Line, LogSummary } from '../line.ts';
import type { Envelope } from '../read/envelope.ts';

/** Follows one log. It sets each line's step and kind, and notes what the log says about its job. */
export interface DialectReader {
  /** Reads markers that cleaning would destroy, and returns the body without them. */
  unmark?(body: string, line: Line): string;
  read(line: Line, envelope: Envelope): void;
  end(): void;
}

/** One CI system's way of writing a log. */
export interface Dialect {
  /** Matches a raw line that only this system prints. */
  signature: RegExp;
  open(summary: LogSummary): DialectReader;
}

export const STEP_NAME_CHARS = 120;

/** `owner/name` from a clone URL. */
export function repoOfUrl(url: string): string | undefined {
  return /^(?:\w+:\/\/[^/]+\/|[\w.-]+@[\w.-]+:)([\w.-]+(?:\/[\w.-]+)+)\/?$/.exec(url)?.[1]?.replace(/\.git$/, '');
}

/** Notes the branch or pull request that a git ref stands for. */
export function noteRef(summary: LogSummary, ref: string): void {
  const request = /^\+?refs\/(?:remotes\/)?(?:pull|merge-requests)\/(\d{1,9})\//.exec(ref);
  if (request) summary.pullRequest ??= Number(request[1]);
  else if (!ref.startsWith('refs/tags/'))
    summary.branch ??= ref.replace(/^(?:refs\/heads\/|(?:refs\/remotes\/)?origin\/)/, '');
}
