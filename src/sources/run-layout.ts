import { posix } from 'node:path';

/** The files of one job in a GitHub run archive: its whole log, or failing that a file for each step. */
export interface RunJob {
  name: string;
  /** Stands for the job in ids and messages. */
  path: string;
  files: { path: string; step?: string }[];
}

const NUMBERED = /^(-?\d+)_(.+)\.txt$/;

function numbered(path: string): { folder: string; number: number; name: string } | undefined {
  const [, number, name] = NUMBERED.exec(posix.basename(path)) ?? [];
  return name === undefined ? undefined : { folder: posix.dirname(path), number: Number(number), name };
}

/**
 * Sorts the paths of an archive, packed or not, into the jobs of a GitHub run and everything else.
 * A run holds each job's lines twice, whole and by step, beside service messages. Only one copy is read.
 */
export function layOutRun(paths: string[]): { jobs: RunJob[]; others: string[] } {
  const all = new Set(paths);
  const files = paths.flatMap((path) => {
    const parts = numbered(path);
    return parts ? [{ path, ...parts }] : [];
  });
  const wholeJobs = new Set(files.map(({ folder, name }) => posix.join(folder, name)));
  const stepFolders = new Set(files.filter(({ name }) => name === 'Set up job').map(({ folder }) => folder));
  const jobs = new Map<string, RunJob>();
  for (const { path, folder, number, name } of files.sort((a, b) => a.number - b.number)) {
    const isServiceLog =
      / \(\d+\)$/.test(name) && all.has(posix.join(folder, `${number}_${name.replace(/ \(\d+\)$/, '')}.txt`));
    if (wholeJobs.has(folder) || isServiceLog) continue;
    if (stepFolders.has(folder)) {
      const job = jobs.get(folder) ?? { name: posix.basename(folder), path: folder, files: [] };
      job.files.push({ path, step: name });
      jobs.set(folder, job);
    } else jobs.set(path, { name, path, files: [{ path }] });
  }
  const isSystemLog = (path: string): boolean =>
    posix.basename(path) === 'system.txt' &&
    (wholeJobs.has(posix.dirname(path)) || stepFolders.has(posix.dirname(path)));
  return { jobs: [...jobs.values()], others: paths.filter((path) => !numbered(path) && !isSystemLog(path)) };
}
