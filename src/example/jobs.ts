import { type Recording, WORKFLOW } from './assets.ts';
import { LOCK_FILE } from './changes.ts';
import { type Commit, STORY } from './history.ts';
import type { Random } from './random.ts';

const SUITES = ['unit', 'integration', 'e2e'] as const;
const CACHE_MISS_RATE = 0.08;

// Positions in the history.
const FLAKES = new Set([71, 226, 388, 503]);
const BLIP = 163;

type Suite = (typeof SUITES)[number];

export interface Job {
  readonly name: Suite | 'lint';
  readonly commit: Commit;
  /** The commit's position in the history. */
  readonly position: number;
  readonly start: number;
  readonly failed: boolean;
  /** The output of `npm ci`, which runs only when the cache misses. */
  readonly install?: Recording;
  /** The output of the job's npm script. Absent when the install failed. */
  readonly script?: Recording;
}

/** What happens in each job of each run, in order of time. */
export function planJobs(history: readonly Commit[], random: Random): Job[] {
  const jobs = history.flatMap((commit, position) => {
    const queued = (): Pick<Job, 'commit' | 'position' | 'start'> => ({
      commit,
      position,
      start: commit.time + random.integer(4, 25) * 1000,
    });
    const lint: Job = { ...queued(), name: 'lint', failed: false, script: 'lint' };
    const tests = SUITES.flatMap((name) => {
      const job: Job = { ...queued(), name, failed: false, script: name };
      return attempts(job, missesCache(job, random));
    });
    return [lint, ...tests];
  });
  return jobs.sort((a, b) => a.start - b.start);
}

export function hasBuildTools(commit: Commit): boolean {
  return commit.tree[WORKFLOW]?.includes('build-essential') ?? false;
}

function missesCache({ name, commit, position }: Job, random: Random): boolean {
  if (LOCK_FILE in commit.files) return true;
  // A few green runs follow the cause, so that "the first red commit" is the wrong answer.
  if (position >= STORY.cause && position <= STORY.firstFailure) {
    return position === STORY.firstFailure && name === 'e2e';
  }
  return random.chance(CACHE_MISS_RATE);
}

function attempts(job: Job, cacheMiss: boolean): Job[] {
  const { script: _script, ...stopped } = job;
  const rerun: Job = { ...job, start: job.start + 200_000 };
  if (job.name === 'integration' && FLAKES.has(job.position)) {
    return [{ ...job, failed: true, script: 'integration-race' }, rerun];
  }
  if (job.name === 'unit' && job.position === BLIP) {
    return [
      { ...stopped, failed: true, install: 'install-503' },
      { ...rerun, install: 'install' },
    ];
  }
  if (!cacheMiss) return [job];
  if (hasBuildTools(job.commit)) return [{ ...job, install: 'install' }];
  return [{ ...stopped, failed: true, install: 'install-no-make' }];
}
