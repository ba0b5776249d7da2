import { basename } from 'node:path/posix';
import { z } from 'zod';
import { Lookups } from '../cache.ts';
import { cleanName, id, isoSeconds, jobNamedBy, name, pathId } from '../fields.ts';
import { ignoring, ProviderError, type RemoteJob, type Run, type RunFilter } from '../provider.ts';
import type { Repository } from './repository.ts';
import {
  type GitHubPull,
  type GitHubRun,
  permission,
  pullShape,
  READ_ACTIONS,
  runList,
  runShape,
  STATUSES,
} from './shapes.ts';
import { pastTheCap } from './windows.ts';

const HOUR_MS = 3_600_000;
const LIFE_MS = 10 * 60_000;
const MERGE_QUEUE_BRANCH = /^gh-readonly-queue\/.+\/pr-(\d{1,9})-/;

const workflowShape = z.object({ id, name, path: name });
const workflowList = z.object({ workflows: z.array(workflowShape) }).transform((page) => page.workflows);

const isForRequest = (run: GitHubRun): boolean => run.event.startsWith('pull_request');

/** A fork that was deleted leaves no head repository. */
const isFromFork = (run: GitHubRun): boolean =>
  run.head_repository ? run.head_repository.id !== run.repository?.id : isForRequest(run);

const labelOf = (run: GitHubRun): string =>
  `${run.head_repository?.full_name.split('/')[0] ?? 'fork'}:${run.head_branch}`;

/** A fork's branch is `owner:branch`, so that its `main` is never taken for ours. */
const branchOf = (run: GitHubRun): string => cleanName(isFromFork(run) ? labelOf(run) : run.head_branch);

/** Workflow runs, and what their jobs take from them. */
export class Runs {
  readonly #at: Repository;
  readonly #runs = new Lookups<GitHubRun | undefined>(2000, LIFE_MS);
  readonly #pulls = new Lookups<GitHubPull[]>(500, LIFE_MS);
  readonly #workflows = new Lookups<z.output<typeof workflowList>>(1, LIFE_MS);

  constructor(at: Repository) {
    this.#at = at;
  }

  async *list({ since, until: last, branch, workflow }: RunFilter): AsyncGenerator<Run[]> {
    const workflows = workflow === undefined ? undefined : await this.#workflowsNamed(workflow);
    const path = workflows?.length === 1 ? `/actions/workflows/${workflows[0]}/runs` : '/actions/runs';
    // Polls within an hour then ask for the same URL, which an ETag answers for free.
    const from = isoSeconds(Math.max(0, since - (since % HOUR_MS) || 0));
    const window = (until = last): AsyncIterable<GitHubRun[]> =>
      this.#pages(path, {
        created: until ? `${from}..${isoSeconds(until)}` : `>=${from}`,
        branch: branch?.split(':').at(-1),
      });
    const isOnBranch = (run: GitHubRun): boolean =>
      !branch || branchOf(run) === branch || (run.head_branch === branch && branch !== this.#at.defaultBranch);
    for await (const page of pastTheCap(window, since)) {
      const wanted = page.filter((run) => isOnBranch(run) && (workflows?.includes(run.workflow_id) ?? true));
      if (wanted.length > 0) yield await Promise.all(wanted.map((run) => this.#take(run)));
    }
  }

  async onCommit(commit: string): Promise<Run[]> {
    const runs: Run[] = [];
    if (!commit) return runs;
    for await (const page of this.#pages('/actions/runs', { head_sha: commit }))
      for (const run of page) if (run.head_sha.startsWith(commit)) runs.push(await this.#take(run));
    return runs;
  }

  async fresh(named: string): Promise<Run> {
    const { api, path, repo } = this.#at;
    const job = jobNamedBy(named);
    const call = { to: `read job ${job} of ${repo}`, needs: READ_ACTIONS };
    const run = job ? (await api.get(`${path}/actions/jobs/${job}`, z.object({ run_id: id }), call)).run_id : named;
    return this.#take(await this.#fetch(run));
  }

  /** As it was last seen, if that was no earlier than `notBefore`. Nothing, if it is gone. */
  known(run: string, notBefore = 0): Promise<GitHubRun | undefined> {
    return this.#runs.load(run, () => this.#fetch(run).catch(ignoring('gone')), notBefore);
  }

  async detailsOf(run: GitHubRun): Promise<Pick<RemoteJob, 'workflow' | 'branch' | 'pullRequest'>> {
    return { workflow: await this.#workflowOf(run), branch: branchOf(run), pullRequest: await this.#requestOf(run) };
  }

  #fetch(run: string): Promise<GitHubRun> {
    const { api, path, repo } = this.#at;
    return Promise.resolve().then(() =>
      api.get(`${path}/actions/runs/${pathId(run)}`, runShape, {
        to: `read run ${run} of ${repo}`,
        needs: READ_ACTIONS,
      }),
    );
  }

  #pages(list: string, query: Record<string, string | undefined>): AsyncIterable<GitHubRun[]> {
    const { api, path, repo } = this.#at;
    return api.pages(path + list, runList, {
      query,
      to: `list the runs of ${repo}`,
      needs: READ_ACTIONS,
      mustExist: true,
    });
  }

  async #take(run: GitHubRun): Promise<Run> {
    this.#runs.set(run.id, Promise.resolve(run));
    return {
      id: run.id,
      stamp: [run.run_attempt, run.status, run.conclusion, run.updated_at].join(' '),
      time: run.created_at,
      outcome: run.status === 'completed' ? (STATUSES.get(run.conclusion) ?? 'skipped') : 'running',
      workflow: await this.#workflowOf(run),
      event: run.event,
      branch: branchOf(run),
      commit: run.head_sha,
    };
  }

  #allWorkflows(): Promise<z.output<typeof workflowList>> {
    const { api, path, repo } = this.#at;
    const call = { to: `list the workflows of ${repo}`, needs: READ_ACTIONS };
    return this.#workflows.load(
      '',
      async () => (await api.all(`${path}/actions/workflows`, workflowList, call).catch(ignoring('gone'))) ?? [],
    );
  }

  async #workflowsNamed(wanted: string): Promise<string[]> {
    const all = await this.#allWorkflows();
    const named = all.filter((workflow) =>
      [workflow.name, workflow.path, basename(workflow.path)].some(
        (each) => each.toLowerCase() === wanted.toLowerCase(),
      ),
    );
    if (named.length > 0) return named.map((workflow) => workflow.id);
    const names = cleanName(all.map((workflow) => workflow.name).join(', ')) || 'none';
    throw new ProviderError('setup', `${this.#at.repo} has no workflow "${cleanName(wanted)}". It has: ${names}.`);
  }

  /** With `run-name`, each run has a name of its own, which would cut a job off from its history. */
  async #workflowOf(run: GitHubRun): Promise<string> {
    if (run.name && run.name !== run.display_title) return run.name;
    const all = await this.#allWorkflows();
    if (all.length === 0) return run.name || basename(run.path);
    return all.find((each) => each.id === run.workflow_id)?.name || basename(run.path) || run.name;
  }

  async #requestOf(run: GitHubRun): Promise<number> {
    if (run.event === 'merge_group') return Number(MERGE_QUEUE_BRANCH.exec(run.head_branch)?.[1] ?? 0);
    // The list has every open request from this branch, even those into other people's forks.
    const listed = run.pull_requests.filter(
      ({ head, base }) => head.ref === run.head_branch && base.repo?.id === run.repository?.id && !isFromFork(run),
    );
    const number = (listed.find(({ head }) => head.sha === run.head_sha) ?? listed[0])?.number;
    if (isForRequest(run)) return number ?? (await this.#lookUpRequest(run));
    return run.head_branch === this.#at.defaultBranch ? 0 : (number ?? 0);
  }

  /** A run doesn't list a request that comes from a fork, or has closed. */
  async #lookUpRequest(run: GitHubRun): Promise<number> {
    if (!run.head_repository) return 0;
    const { api, path, repo } = this.#at;
    const head = labelOf(run);
    const query = { head, state: 'all', per_page: 100 };
    const call = { query, to: `list the pull requests of ${repo}`, needs: permission('Pull requests: read') };
    const fetch = async (): Promise<GitHubPull[]> =>
      (await api.get(`${path}/pulls`, z.array(pullShape), call).catch(ignoring('setup', 'gone'))) ?? [];
    const pulls = await this.#pulls.load(head, fetch, Math.min(run.created_at, Date.now() - 1000));
    const openThen = pulls.filter(
      (pull) => pull.created_at <= run.created_at && (pull.closed_at || Infinity) >= run.created_at,
    );
    const hasCommit = (pull: GitHubPull): boolean => pull.head.sha === run.head_sha;
    return (openThen.find(hasCommit) ?? pulls.find(hasCommit) ?? openThen[0])?.number ?? 0;
  }
}
