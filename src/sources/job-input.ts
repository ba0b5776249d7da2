import type { Job } from '../store/job.ts';
import type { Content } from './content.ts';
import type { Problem } from './problem.ts';

export type JobDetails = Partial<Omit<Job, 'nameInLog' | 'log' | 'firstLine' | 'lastLine'>>;

/** Where a job's log and reports are, and what is known of it before they are read. */
export interface JobInput {
  /** Wins over anything that the log says. */
  given: JobDetails;
  /** Used where neither `given` nor the log says. */
  guessed: JobDetails;
  log: (Content & { step?: string })[];
  reports: Content[];
  /** The manifest row that named it, or else its own path. */
  origin: { file: string; row?: number };
}

/** Something passed over that is no fault, such as a screenshot in a folder of logs. */
export class Skipped {
  readonly file: string;

  constructor(file: string) {
    this.file = file;
  }
}

export type SourceItem = JobInput | Problem | Skipped;
