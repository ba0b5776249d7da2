import { JobBatch, type SpooledRows } from '../store/clickhouse/job-batch.ts';
import { onThread } from '../threads.ts';
import { type Content, fileContent } from './content.ts';
import type { JobInput } from './job-input.ts';
import { Problem } from './problem.ts';
import { type JobsRead, readJob } from './read-job.ts';

/** More than the jobs that one log can hold, so that no two inputs share a slot. */
const SLOTS_PER_INPUT = 2 ** 26;

type Unopened = Omit<JobInput['log'][number], 'bytes'>;

interface Task {
  input: Omit<JobInput, 'log' | 'reports'> & Record<'log' | 'reports', Unopened[]>;
  spool: string;
  firstSlot: number;
}

export interface ReadAhead extends JobsRead {
  rows: SpooledRows;
}

/** Runs on a thread. */
export async function readToSpool({ input, spool, firstSlot }: Task): Promise<ReadAhead> {
  const open = (file: Unopened): Content => ({ ...file, ...fileContent(file.path as string, file.size, file.name) });
  const batch = new JobBatch(spool, firstSlot);
  try {
    const read = await readJob({ ...input, log: input.log.map(open), reports: input.reports.map(open) }, batch);
    return { ...read, rows: batch.release() };
  } catch (error) {
    batch.discard();
    throw error;
  }
}

export const isInFiles = ({ log, reports }: JobInput): boolean =>
  log.length + reports.length > 0 && [...log, ...reports].every(({ path }) => path);

let inputs = 0;

/** Reads a job whose contents are all files on another core, into rows that a batch can take in. */
export async function readAhead(input: JobInput, spool: string): Promise<ReadAhead> {
  const [log = [], reports = []] = [input.log, input.reports].map((files) => files.map(({ bytes, ...file }) => file));
  const task = { input: { ...input, log, reports }, spool, firstSlot: ++inputs * SLOTS_PER_INPUT };
  const read = await onThread<typeof readToSpool>('readToSpool', task);
  return { ...read, problems: read.problems.map(({ file, cause, row }) => new Problem(file, cause, row)) };
}
