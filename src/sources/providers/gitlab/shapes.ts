import { z } from 'zod';
import type { JobStatus } from '../../../logs/line.ts';
import type { Api } from '../api.ts';
import { cleanName, hash, id, name, secondsBetween, text, time } from '../fields.ts';
import type { RemoteJob } from '../provider.ts';

export const READ = 'the scope "read_api" and the role Reporter';

/** A project, and the way to it. */
export interface Project {
  api: Api;
  id: string;
  /** The start of its calls' paths. */
  path: string;
  repo: string;
  defaultBranch: string;
}

export const pipelineShape = z.object({
  id,
  name,
  ref: text,
  sha: hash,
  status: text,
  source: text,
  created_at: time,
  updated_at: time,
});
export type Pipeline = z.output<typeof pipelineShape>;

export const jobShape = z.object({
  id,
  name,
  status: text,
  allow_failure: z.boolean().catch(false),
  failure_reason: name,
  created_at: time,
  started_at: time,
  finished_at: time,
  pipeline: z.object({ id, ref: text, sha: hash }),
});
export type GitLabJob = z.output<typeof jobShape>;

export const STATUSES = new Map<string, JobStatus>([
  ['success', 'passed'],
  ['failed', 'failed'],
  ['canceled', 'cancelled'],
]);

/** The merge request that a pipeline's ref names, or 0. */
export const requestIn = (ref: string): number => Number(/^refs\/merge-requests\/(\d{1,9})\//.exec(ref)?.[1] ?? 0);

/** The script's failure is in the log, and `unknown_failure` is also the value of every job that has no reason. */
const SAYS_NOTHING = /^(?:script_failure|unknown_failure|)$/;
const SYSTEM_FAILURE =
  /^(?:runner_(?:system_failure|interrupted|external_dependency_failure)|(?:api|scheduler|data_integrity|stuck_or_timeout)_failure|no_updates_\w+|stuck_pending_with_matching_runners)$/;
const TIMEOUT = /^(?:job_execution_timeout|server_timeout_\w+)$/;

/** In the runner's own words for a fault of the system, which is what blames a job on infrastructure. */
function remarkOn(reason: string): string | undefined {
  if (SAYS_NOTHING.test(reason)) return undefined;
  if (TIMEOUT.test(reason)) return 'The job has exceeded the maximum execution time';
  return `Job failed${SYSTEM_FAILURE.test(reason) ? ' (system failure)' : ''}: ${reason.replaceAll('_', ' ')}`;
}

/** Gives nothing for a job that is unfinished or did not run, or that failed as it was allowed to. */
export function jobOf(job: GitLabJob, repo: string): RemoteJob | undefined {
  const status = STATUSES.get(job.status);
  if (!status || (status === 'failed' && job.allow_failure)) return undefined;
  const remark = status === 'failed' ? remarkOn(job.failure_reason) : undefined;
  return {
    repo,
    id: job.id,
    name: job.name || 'job',
    workflow: '',
    status,
    time: job.started_at || job.finished_at || job.created_at,
    seconds: secondsBetween(job.started_at, job.finished_at),
    commit: job.pipeline.sha,
    branch: cleanName(job.pipeline.ref),
    pullRequest: requestIn(job.pipeline.ref),
    run: job.pipeline.id,
    steps: [],
    ...(remark && { remark }),
  };
}
