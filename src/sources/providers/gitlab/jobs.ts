import { z } from 'zod';
import { Lookups } from '../cache.ts';
import { cleanName, id, pathId } from '../fields.ts';
import { ignoring, ProviderError, type RemoteJob } from '../provider.ts';
import { CHILD, type Pipelines } from './pipelines.ts';
import type { MergeRequests } from './requests.ts';
import { jobOf, jobShape, type Pipeline, type Project, READ, requestIn } from './shapes.ts';

/** GitLab's own limit. */
const MAX_CHILD_DEPTH = 2;
const MAX_PARENTS_TRIED = 10;

const bridgeShape = jobShape.extend({
  downstream_pipeline: z
    .object({ id, project_id: id.optional().catch(undefined) })
    .optional()
    .catch(undefined),
});
type Bridge = z.output<typeof bridgeShape>;
type Details = Pick<RemoteJob, 'workflow' | 'branch' | 'pullRequest'>;

export class Jobs {
  readonly #at: Project;
  readonly #pipelines: Pipelines;
  readonly #requests: MergeRequests;
  readonly #triggers = new Lookups<string>(2000);

  constructor(at: Project, pipelines: Pipelines, requests: MergeRequests) {
    this.#at = at;
    this.#pipelines = pipelines;
    this.#requests = requests;
  }

  /** With the jobs of the child pipelines that made it fail, each under its own pipeline. */
  async of(run: string, depth = 0): Promise<RemoteJob[]> {
    const { api, path, repo } = this.#at;
    const pipeline = await this.#pipelines.known(run);
    if (!pipeline) throw new ProviderError('gone', `${repo} has no pipeline ${run}.`);
    const call = { query: { include_retried: 'true' }, to: `list the jobs of pipeline ${run} of ${repo}`, needs: READ };
    const [listed, bridges, details] = await Promise.all([
      api.all(`${path}/pipelines/${pathId(run)}/jobs`, z.array(jobShape), call),
      pipeline.status === 'failed' ? this.#bridgesOf(run) : [],
      this.#detailsOf(pipeline),
    ]);
    const once = new Map(listed.map((job) => [job.id, job]));
    const jobs = [...once.values()].flatMap((job) => jobOf(job, repo) ?? []).map((job) => ({ ...job, ...details }));
    if (pipeline.status === 'failed' && listed.length + bridges.length === 0)
      return [await this.#failureToStart(run, details)];
    for (const bridge of bridges) jobs.push(...(await this.#failuresBehind(bridge, details, depth)));
    return jobs.sort((a, b) => a.time - b.time);
  }

  async complete(job: RemoteJob): Promise<RemoteJob> {
    const pipeline = await this.#pipelines.known(job.run);
    return { ...job, repo: this.#at.repo, ...(pipeline && (await this.#detailsOf(pipeline))) };
  }

  async #failuresBehind(bridge: Bridge, details: Details, depth: number): Promise<RemoteJob[]> {
    const job = jobOf(bridge, this.#at.repo);
    if (job?.status !== 'failed') return [];
    const child = bridge.downstream_pipeline;
    if (child && (child.project_id ?? this.#at.id) === this.#at.id && depth < MAX_CHILD_DEPTH) {
      const jobs = await this.of(child.id, depth + 1).catch(ignoring('gone'));
      if (jobs) return jobs;
    }
    const remark = job.remark ?? `The pipeline that ${job.name} triggers has failed`;
    return [{ ...job, ...details, id: `trigger-${job.id}`, remark }];
  }

  async #failureToStart(run: string, details: Details): Promise<RemoteJob> {
    const { created_at: time, sha: commit, yaml_errors: errors } = await this.#pipelines.detail(run);
    const remark = `The pipeline failed to start${errors && `: ${errors}`}`;
    const job = { id: `run-${run}`, name: 'Start the pipeline', time, seconds: 0, commit, run, steps: [], remark };
    return { repo: this.#at.repo, status: 'failed', ...job, ...details };
  }

  #bridgesOf(run: string): Promise<Bridge[]> {
    const { api, path, repo } = this.#at;
    const call = { to: `list the trigger jobs of pipeline ${run} of ${repo}`, needs: READ };
    return api.all(`${path}/pipelines/${run}/bridges`, z.array(bridgeShape), call);
  }

  async #detailsOf(pipeline: Pipeline): Promise<Details> {
    const { ref } = pipeline;
    const workflow =
      pipeline.source === CHILD ? await this.#triggers.load(pipeline.id, () => this.#triggerOf(pipeline)) : '';
    const request = requestIn(ref);
    const [branch = cleanName(ref)] = await this.#requests.branchesOf([request]);
    const pullRequest = request || (ref === this.#at.defaultBranch ? 0 : await this.#requests.numberFrom(branch));
    return { workflow, branch, pullRequest };
  }

  /**
   * Children often have jobs of one name. Were these taken for one job, a pass in one child would prove a failure in
   * another flaky. A child doesn't name its parent, but it has the same commit.
   */
  async #triggerOf(child: Pipeline): Promise<string> {
    const parents = (await this.#pipelines.onCommit(child.sha))
      .filter((other) => other.ref === child.ref && Number(other.id) < Number(child.id))
      .sort((a, b) => Number(a.source === CHILD) - Number(b.source === CHILD));
    for (const parent of parents.slice(0, MAX_PARENTS_TRIED)) {
      const bridges = await this.#bridgesOf(parent.id).catch(ignoring('gone'));
      const trigger = bridges?.find((bridge) => bridge.downstream_pipeline?.id === child.id);
      if (trigger) return trigger.name;
    }
    return `pipeline ${child.id}`;
  }
}
