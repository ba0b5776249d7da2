import { z } from 'zod';
import type { JobInput } from '../../job-input.ts';
import { Api } from '../api.ts';
import { cleanName, isProviderId, pathId } from '../fields.ts';
import { fetchLog, withLog, withoutLog } from '../job-input.ts';
import type { Address, ConnectOptions, Provider, PullRequest, RemoteJob } from '../provider.ts';
import { RemoteCommits } from '../remote-commits.ts';
import { commenter } from './comments.ts';
import { commitCalls } from './commits.ts';
import { Jobs } from './jobs.ts';
import { Reports } from './reports.ts';
import { findRepository, type Repository } from './repository.ts';
import { Runs } from './runs.ts';
import { siteOf } from './server.ts';
import { type GitHubPull, permission, pullShape, READ_ACTIONS } from './shapes.ts';
import { signIn } from './sign-in.ts';

function requestOf({ number, state, head, base }: GitHubPull): PullRequest {
  const branch = cleanName(head.repo?.id === base.repo?.id ? head.ref : head.label);
  return { number, isOpen: state === 'open', branch, commit: head.sha };
}

function providerAt(at: Repository, web: string): Provider {
  const { api, path, repo, defaultBranch } = at;
  const runs = new Runs(at);
  const jobs = new Jobs(at, runs);
  const reports = new Reports(at, jobs);
  const readPulls = { to: `read the pull requests of ${repo}`, needs: permission('Pull requests: read') };

  async function open(job: RemoteJob): Promise<JobInput> {
    const neverStarted = job.status === 'cancelled' && job.steps.length === 0;
    if (!isProviderId(job.id) || neverStarted) return withoutLog(job);
    const hasFailed = job.status === 'failed';
    const [log, found] = await Promise.all([
      fetchLog(
        api,
        `${path}/actions/jobs/${job.id}/logs`,
        { to: `read the logs of ${repo}`, needs: READ_ACTIONS },
        job,
      ),
      hasFailed ? reports.of(job) : [],
    ]);
    const loss = typeof log === 'string' && hasFailed && !job.remark ? await jobs.lossOf(job) : undefined;
    return loss ? withoutLog({ ...job, remark: loss }) : withLog(job, log, found);
  }

  async function pullRequestFrom(branch: string): Promise<PullRequest | undefined> {
    const query = { head: branch.includes(':') ? branch : `${repo.split('/')[0]}:${branch}`, state: 'open' };
    const [pull] = await api.get(`${path}/pulls`, z.array(pullShape), { ...readPulls, query });
    return pull && requestOf(pull);
  }

  return {
    name: 'github',
    repo,
    defaultBranch,
    isDefaultGuessed: at.isDefaultGuessed,
    commits: new RemoteCommits(commitCalls(at)),
    runs: (filter) => runs.list(filter),
    run: (id) => runs.fresh(id),
    jobsOf: (run) => jobs.of(run),
    complete: (job) => jobs.complete(job),
    open,
    async pullRequest(number) {
      const call = { ...readPulls, to: `read pull request ${number} of ${repo}` };
      return requestOf(await api.get(`${path}/pulls/${pathId(number)}`, pullShape, call));
    },
    pullRequestFrom,
    async openDraft({ branch, into, title, body }) {
      const call = { to: `open a pull request in ${repo}`, needs: permission('Pull requests: write') };
      const draft = { head: branch, base: into, title, body, draft: true };
      const { number } =
        (await pullRequestFrom(branch)) ??
        (await api.create(`${path}/pulls`, z.object({ number: z.int() }), { ...call, body: draft }));
      return `${web}/${repo}/pull/${number}`;
    },
    runsOn: (request) => runs.onCommit(request.commit),
    comment: commenter(at),
    async rerun(run) {
      const call = { to: `re-run run ${run} of ${repo}`, needs: permission('Actions: write'), method: 'POST' } as const;
      await api.write(`${path}/actions/runs/${pathId(run)}/rerun-failed-jobs`, call);
    },
    jobUrl: ({ id, run }) => `${web}/${repo}/actions/runs/${run}${isProviderId(id) ? `/job/${id}` : ''}`,
  };
}

export async function connectGitHub(address: Address, options: ConnectOptions): Promise<Provider> {
  const site = siteOf(address.host, options.env ?? process.env);
  const api = new Api(await signIn(site, address.repo, options), options);
  return providerAt(await findRepository(api, address), site.web);
}
