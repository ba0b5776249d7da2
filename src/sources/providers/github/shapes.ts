import { z } from 'zod';
import type { JobStatus } from '../../../logs/line.ts';
import { hash, id, name, secondsBetween, text, time } from '../fields.ts';
import type { RemoteJob } from '../provider.ts';

export const permission = (named: string): string => `the permission "${named}"`;
export const READ_ACTIONS = permission('Actions: read');

const repoId = z.object({ id }).optional().catch(undefined);

export const runShape = z.object({
  id,
  name,
  display_title: name,
  workflow_id: id.catch(''),
  path: name,
  event: text,
  status: text,
  conclusion: text,
  run_attempt: z.int().catch(1),
  head_branch: text,
  head_sha: hash,
  created_at: time,
  updated_at: time,
  run_started_at: time,
  repository: repoId,
  head_repository: z.object({ id, full_name: text }).optional().catch(undefined),
  pull_requests: z
    .array(z.object({ number: z.int(), head: z.object({ ref: text, sha: hash }), base: z.object({ repo: repoId }) }))
    .catch([]),
});
export type GitHubRun = z.output<typeof runShape>;
export const runList = z.object({ workflow_runs: z.array(runShape) }).transform((page) => page.workflow_runs);

export const jobShape = z.object({
  id,
  run_id: id,
  run_attempt: z.int().catch(1),
  name,
  workflow_name: name,
  head_branch: name,
  head_sha: hash,
  conclusion: text,
  created_at: time,
  started_at: time,
  completed_at: time,
  steps: z.array(z.object({ name, conclusion: text, started_at: time, completed_at: time })).catch([]),
});
export type GitHubJob = z.output<typeof jobShape>;

export const pullShape = z.object({
  number: z.int(),
  state: text,
  created_at: time,
  closed_at: time,
  head: z.object({ ref: text, label: text, sha: hash, repo: repoId }),
  base: z.object({ repo: repoId }),
});
export type GitHubPull = z.output<typeof pullShape>;

export const STATUSES = new Map<string, JobStatus>([
  ['success', 'passed'],
  ['failure', 'failed'],
  ['timed_out', 'failed'],
  ['startup_failure', 'failed'],
  ['cancelled', 'cancelled'],
]);

/** Gives nothing for a job that is unfinished or did not run. What only its run knows is left to the caller. */
export function jobOf(job: GitHubJob, repo: string): RemoteJob | undefined {
  const status = STATUSES.get(job.conclusion);
  if (!status) return undefined;
  return {
    repo,
    id: job.id,
    name: job.name || 'job',
    workflow: job.workflow_name,
    status,
    time: job.started_at || job.created_at || job.completed_at,
    seconds: secondsBetween(job.started_at, job.completed_at),
    commit: job.head_sha,
    branch: job.head_branch,
    pullRequest: 0,
    run: job.run_id,
    steps: job.steps
      .filter((step) => step.conclusion !== 'skipped')
      .map((step) => ({ name: step.name, seconds: secondsBetween(step.started_at, step.completed_at) })),
    ...(job.run_attempt > 1 && { attempt: job.run_attempt }),
    ...(job.conclusion === 'timed_out' && { remark: 'The job has exceeded the maximum execution time' }),
  };
}
