import { z } from 'zod';
import type { JobInput } from '../../job-input.ts';
import { Api } from '../api.ts';
import { id, isProviderId, name, pathId, time } from '../fields.ts';
import { fetchLog, withLog, withoutLog } from '../job-input.ts';
import { type Address, type ConnectOptions, ignoring, type Provider, type RemoteJob } from '../provider.ts';
import { RemoteCommits } from '../remote-commits.ts';
import { commitCalls } from './commits.ts';
import { Jobs } from './jobs.ts';
import { Pipelines } from './pipelines.ts';
import { reportReader } from './reports.ts';
import { MergeRequests } from './requests.ts';
import { type Project, READ } from './shapes.ts';
import { signIn } from './sign-in.ts';

const projectShape = z.object({ id, path_with_namespace: z.string(), default_branch: name });

function providerAt(at: Project, web: string): Provider {
  const { api, path, repo, defaultBranch } = at;
  const requests = new MergeRequests(at);
  const pipelines = new Pipelines(at, requests);
  const jobs = new Jobs(at, pipelines, requests);
  const reportsOf = reportReader(at);

  async function open(job: RemoteJob): Promise<JobInput> {
    if (!isProviderId(job.id)) return withoutLog(job);
    const call = { to: `read the logs of ${repo}`, needs: READ, once: true };
    const [log, reports] = await Promise.all([
      fetchLog(api, `${path}/jobs/${job.id}/trace`, call, job),
      job.status === 'failed' ? reportsOf(job) : [],
    ]);
    if (typeof log !== 'string') return withLog(job, log, reports);
    // A job that never started has no log, and a lost runner may have sent none.
    if (job.seconds === 0 || job.remark) return withoutLog(job);
    const now =
      log === 'late' &&
      (await api.get(`${path}/jobs/${job.id}`, z.object({ erased_at: time }), call).catch(ignoring('gone')));
    return withLog(job, now && !now.erased_at ? 'late' : 'expired', reports);
  }

  return {
    name: 'gitlab',
    repo,
    defaultBranch,
    commits: new RemoteCommits(commitCalls(at)),
    runs: (filter) => pipelines.list(filter),
    run: (run) => pipelines.fresh(run),
    jobsOf: (run) => jobs.of(run.id),
    complete: (job) => jobs.complete(job),
    open,
    pullRequest: (number) => requests.get(number),
    pullRequestFrom: (branch) => requests.from(branch),
    runsOn: (request) => pipelines.on(request),
    comment: requests.comment,
    openDraft: async (draft) => `${web}/${repo}/-/merge_requests/${await requests.openDraft(draft)}`,
    async rerun(run) {
      const call = { to: `retry pipeline ${run} of ${repo}`, needs: 'the scope "api" and the role Developer' };
      await api.write(`${path}/pipelines/${pathId(run)}/retry`, { ...call, method: 'POST' });
    },
    jobUrl: (job) => `${web}/${repo}/-/${isProviderId(job.id) ? `jobs/${job.id}` : `pipelines/${job.run}`}`,
  };
}

export async function connectGitLab(address: Address, options: ConnectOptions): Promise<Provider> {
  const { server, web, repo: named } = signIn(address, options.env ?? process.env);
  const api = new Api(server, options);
  const call = { to: `read the project ${named}`, needs: READ, mustExist: true, once: true };
  const project = await api.get(`/projects/${encodeURIComponent(named)}`, projectShape, call);
  const { path_with_namespace: repo, default_branch: defaultBranch } = project;
  return providerAt({ api, id: project.id, path: `/projects/${project.id}`, repo, defaultBranch }, web);
}
