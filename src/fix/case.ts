import type { FullFinding } from '../investigate/conclusion.ts';
import type { Job } from '../store/job.ts';
import type { Issue } from '../store/postgres/issues.ts';
import type { IssueSymptom } from '../store/postgres/symptoms.ts';
import type { JobStep } from './job-steps.ts';

/** All that a fix needs from the store, so that the store can be let go while it works. */
export interface Case {
  issue: Issue;
  finding: FullFinding;
  symptoms: IssueSymptom[];
  /** Its latest failure, on the default branch if it has one there. */
  job: Job;
  /** Up to the one that failed. */
  steps: JobStep[];
  defaultBranch: string | undefined;
}

/** The fix can't go on. The message says why, and what to do. */
export class Stop extends Error {
  override readonly name = 'Stop';
}

/** Hears of each thing that is tried, and keeps them for the report. */
export class Journal {
  readonly entries: string[] = [];
  readonly #onEntry: (entry: string) => void;

  constructor(onEntry: (entry: string) => void) {
    this.#onEntry = onEntry;
  }

  note(entry: string): void {
    this.entries.push(entry);
    this.#onEntry(entry);
  }
}
