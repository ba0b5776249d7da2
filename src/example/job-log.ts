import { createHash } from 'node:crypto';
import type { Recordings } from './assets.ts';
import { LOCK_FILE } from './changes.ts';
import { hasBuildTools, type Job } from './jobs.ts';
import type { Random } from './random.ts';
import { RunnerLog } from './runner-log.ts';

export const REPO = 'acme/shop';

const APT_INSTALL = 'sudo apt-get install -y --no-install-recommends';

/** The steps of example/project's workflow, as one job ran them on the commit `hash`. */
export function jobLog(job: Job, hash: string, recordings: Recordings, random: Random): string {
  const log = new RunnerLog(job.start, random);
  log.print("Current runner version: '2.331.0'", `Runner name: 'linux-${random.integer(1, 6)}'`);
  log.print(`Complete job name: ${job.name}`);

  log.action('actions/checkout@v4', { repository: REPO, token: '***' });
  log.print(`Syncing repository: ${REPO}`);
  const tempId = [8, 4, 4, 4, 12].map((length) => random.hex(length)).join('-');
  log.print(`Temporarily overriding HOME='/home/runner/work/_temp/${tempId}' before making global git config changes`);
  log.print('[command]/usr/bin/git log -1 --format=%H', hash);

  log.action('actions/setup-node@v4', { 'node-version': '20' });
  log.print('##[group]Environment details', 'node: v20.20.2', 'npm: 11.19.1', '##[endgroup]');
  log.script('node scripts/env.js', recordings.env);

  if (job.name !== 'lint') {
    if (hasBuildTools(job.commit)) {
      log.script(`${APT_INSTALL} build-essential sqlite3`, recordings['apt-build-essential']);
    } else {
      log.script(`${APT_INSTALL} postgresql-client`, recordings['apt-postgresql-client']);
    }
    const key = cacheKey(job);
    log.action('actions/cache@v4', { path: 'node_modules', key });
    log.print(job.install ? `Cache not found for input keys: ${key}` : `Cache restored from key: ${key}`);
  }
  if (job.install) log.script('npm ci', recordings[job.install]);
  if (job.script) log.script(`npm run ${job.name === 'lint' ? 'lint' : `test:${job.name}`}`, recordings[job.script]);

  if (job.failed) log.print('##[error]Process completed with exit code 1.');
  log.print('Post job cleanup.');
  if (job.install && !job.failed) log.print(`Cache saved with key: ${cacheKey(job)}`);
  log.print('Cleaning up orphan processes');
  return log.text();
}

function cacheKey({ name, commit }: Job): string {
  const lockFile = commit.tree[LOCK_FILE] ?? '';
  return `modules-${name}-${createHash('sha256').update(lockFile).digest('hex')}`;
}
