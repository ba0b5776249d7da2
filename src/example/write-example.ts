import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readProject, readRecordings } from './assets.ts';
import { buildHistory } from './history.ts';
import { jobLog, REPO } from './job-log.ts';
import { planJobs } from './jobs.ts';
import { Random } from './random.ts';
import { writeRepository } from './repository.ts';

const SEED = 1;
const FIRST_JOB_ID = 41_001;
const FIRST_RUN_ID = 7001;

/**
 * Writes two weeks of CI for a small project under `target`: a manifest, its logs and a git checkout. `assets` is the
 * package's `example/` folder. Every call writes the same files, and overwrites those of an earlier call.
 */
export async function writeExample({
  assets,
  target,
}: {
  assets: string;
  target: string;
}): Promise<{ manifest: string; checkout: string }> {
  const [project, recordings] = await Promise.all([readProject(assets), readRecordings(assets)]);
  const manifest = resolve(target, 'jobs.jsonl');
  const checkout = resolve(target, 'checkout');

  const random = new Random(SEED);
  const history = buildHistory(project, random);
  const hashes = writeRepository(checkout, history);

  mkdirSync(join(target, 'logs'), { recursive: true });
  const rows = planJobs(history, random).map((job, index) => {
    const id = String(FIRST_JOB_ID + index);
    const log = `logs/${id}.log`;
    const commit = hashes[job.position];
    if (!commit) throw new Error(`git gave no hash for the example's commit "${job.commit.message}"`);
    // For thousands of small files, this is faster than the thread pool.
    writeFileSync(join(target, log), jobLog(job, commit, recordings, random));
    return JSON.stringify({
      id,
      repo: REPO,
      workflow: 'CI',
      job: job.name,
      status: job.failed ? 'failed' : 'passed',
      time: new Date(job.start).toISOString().replace('.000Z', 'Z'),
      commit,
      branch: job.commit.branch,
      run: String(FIRST_RUN_ID + job.position),
      log,
    });
  });
  writeFileSync(manifest, `${rows.join('\n')}\n`);
  return { manifest, checkout };
}
