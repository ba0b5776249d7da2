import type { StepTiming } from '../store/clickhouse/job-batch.ts';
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
  /** A provider's timings. They win over the log's, so that jobs with and without a log compare. */
  steps?: StepTiming[];
  /** What a provider says of the job's end. It is stored as the last line. */
  remark?: string | undefined;
  /** The provider no longer has the log. */
  expired?: boolean;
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
