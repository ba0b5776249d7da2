import type { JobStatus } from '../logs/line.ts';

/**
 * `unreadable` covers a log that is missing, empty or binary. `expired` means that the provider has deleted it, and
 * `none` that the job came without one.
 */
export type LogState = 'whole' | 'cut-short' | 'unreadable' | 'expired' | 'none';

export interface JobKey {
  repo: string;
  id: string;
}

/** One attempt of one CI job. Text that isn't known is empty, and an unknown pull request is 0. */
export interface Job extends JobKey {
  name: string;
  /** What the log calls the job. It tells matrix entries apart where a manifest gives them one name. */
  nameInLog: string;
  workflow: string;
  status: JobStatus;
  /** Epoch milliseconds. */
  time: number;
  seconds: number;
  commit: string;
  /** For a pull request tested as a merge: the commit that `commit` was merged into. */
  base: string;
  branch: string;
  pullRequest: number;
  /** Shared by the jobs of one workflow run or pipeline. */
  run: string;
  log: LogState;
  /** The numbers of its first and last line. They don't start at 1 where one file holds several jobs. */
  firstLine: number;
  lastLine: number;
}

export type Facts = Record<string, string>;

export const keyOf = ({ repo, id }: JobKey): string => `${repo}\n${id}`;
