/**
 * The part that a line plays in its log, whichever CI system wrote it:
 * - `output`: printed by the job's own commands
 * - `command`: opens a step, or a command inside one
 * - `runner`: the CI system's framing, such as an echoed script or the clean-up
 * - `error`: marked as an error by the CI system
 * - `exit`: the CI system's word that a step or the job failed
 */
export const LINE_KINDS = ['output', 'command', 'runner', 'error', 'exit'] as const;
export type LineKind = (typeof LINE_KINDS)[number];

export interface Line {
  /** Starts at 1 and counts `\n` only. */
  n: number;
  /** Epoch milliseconds, or 0 until the log has given a time. */
  time: number;
  step: string;
  kind: LineKind;
  text: string;
}

export type Quote = Pick<Line, 'n' | 'text'>;

export type JobStatus = 'passed' | 'failed' | 'cancelled';

/** What a log says about its own job. */
export interface LogSummary {
  status?: JobStatus;
  repo?: string;
  workflow?: string;
  job?: string;
  commit?: string;
  branch?: string;
  pullRequest?: number;
  /** For a pull request tested as a merge: the commit that it was merged into. */
  base?: string;
  startTime?: number;
  endTime?: number;
  /** The CI system's closing lines are missing, or it says that it stopped logging. */
  cutShort: boolean;
  /** The job's surroundings: runner, image, cache hits, versions. */
  facts: Record<string, string>;
}

/** Analysis reads only this much of a line. Longer lines are data dumps, and the cap bounds every pattern's work. */
export const ANALYSED_LINE_CHARS = 2000;

/** A line as it is quoted to people and charged against a budget. */
export const QUOTED_LINE_CHARS = 400;

/** The start of `text`, never ending inside a character. */
export function startOf(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${startOf(text, length - 1)}…`;
}

export function quote({ n, text }: Quote): Quote {
  return { n, text: startOf(text, QUOTED_LINE_CHARS) };
}

/** Drops GitHub's `##[error]` and the like, which say nothing that `kind` doesn't. */
export function withoutTag(text: string): string {
  return text.startsWith('##[') ? text.replace(/^##\[[a-z]+\]/, '') : text;
}
