import { z } from 'zod';
import { Lookups } from '../cache.ts';
import { cleanName, id, isoSeconds, jobNamedBy, name, pathId } from '../fields.ts';
import { ignoring, type PullRequest, type Run, type RunFilter } from '../provider.ts';
import { newestFirst } from './newest-first.ts';
import type { MergeRequests } from './requests.ts';
import { type Pipeline, type Project, pipelineShape, READ, requestIn, STATUSES } from './shapes.ts';

const HOUR_MS = 3_600_000;
const LIFE_MS = 10 * 60_000;
export const CHILD = 'parent_pipeline';

const pipelineList = z.array(pipelineShape);
const detailShape = pipelineShape.extend({ yaml_errors: name });
export type PipelineDetail = z.output<typeof detailShape>;

function outcomeOf({ status }: Pipeline): Run['outcome'] {
  // One that waits for a person has passed so far, and may wait for ever.
  if (status === 'manual') return 'passed';
  return status === 'skipped' ? status : (STATUSES.get(status) ?? 'running');
}

/** A child pipeline is a run of its own, since it can outlast and outfail its parent. */
export class Pipelines {
  readonly #at: Project;
  readonly #requests: MergeRequests;
  readonly #known = new Lookups<Pipeline | undefined>(2000, LIFE_MS);

  constructor(at: Project, requests: MergeRequests) {
    this.#at = at;
    this.#requests = requests;
  }

  async *list({ since, until = Infinity, branch, workflow }: RunFilter): AsyncGenerator<Run[]> {
    // The ref of a merge request's pipeline is not its branch, so the server can filter only for the default one.
    const ref = branch === this.#at.defaultBranch ? branch : undefined;
    // Polls within an hour then ask for the same URL, which an ETag answers.
    const from = isoSeconds(Math.max(0, since - (since % HOUR_MS) || 0));
    const seen = new Set<string>();
    for await (const page of this.#withChildren({ ref, updated_after: from })) {
      const fresh = page.filter(
        (each) => each.created_at >= since && each.created_at <= until && !seen.has(each.id) && seen.add(each.id),
      );
      const runs = (await this.#take(fresh)).filter(
        (run) =>
          (!branch || run.branch === branch) && (!workflow || run.workflow.toLowerCase() === workflow.toLowerCase()),
      );
      if (runs.length > 0) yield runs;
      if (page.some((each) => each.created_at < since)) return;
    }
  }

  async onCommit(sha: string): Promise<Pipeline[]> {
    const all = new Map<string, Pipeline>();
    if (sha) for await (const page of this.#withChildren({ sha })) for (const each of page) all.set(each.id, each);
    return [...all.values()];
  }

  async on({ number, commit }: PullRequest): Promise<Run[]> {
    const { api, path, repo } = this.#at;
    const call = { to: `list the pipelines of merge request ${number} of ${repo}`, needs: READ };
    const [latest] = await api.get(`${path}/merge_requests/${pathId(number)}/pipelines`, pipelineList, call);
    // A merged-results pipeline runs on a commit that is in neither branch.
    const merge =
      latest && requestIn(latest.ref) && !latest.ref.endsWith('/head') && latest.sha !== commit ? latest.sha : '';
    return this.#take([...(await this.onCommit(merge)), ...(await this.onCommit(commit))]);
  }

  async fresh(named: string): Promise<Run> {
    const { api, path, repo } = this.#at;
    const job = jobNamedBy(named);
    const call = { to: `read job ${job} of ${repo}`, needs: READ };
    const shape = z.object({ pipeline: z.object({ id }) });
    const pipeline = job ? (await api.get(`${path}/jobs/${job}`, shape, call)).pipeline.id : named;
    return (await this.#take([await this.detail(pipeline)]))[0] as Run;
  }

  /** As it was last seen. Nothing, if it is gone. */
  known(pipeline: string): Promise<Pipeline | undefined> {
    return this.#known.load(pipeline, () => this.detail(pipeline).catch(ignoring('gone')));
  }

  async detail(pipeline: string): Promise<PipelineDetail> {
    const { api, path, repo } = this.#at;
    const call = { to: `read pipeline ${pipeline} of ${repo}`, needs: READ };
    return api.get(`${path}/pipelines/${pathId(pipeline)}`, detailShape, call);
  }

  #withChildren(filter: Record<string, string | undefined>): AsyncIterable<Pipeline[]> {
    const { api, path, repo } = this.#at;
    const call = { to: `list the pipelines of ${repo}`, needs: READ, mustExist: true };
    return newestFirst(
      [undefined, CHILD].map((source) =>
        api.pages(`${path}/pipelines`, pipelineList, {
          ...call,
          query: { ...filter, source, order_by: 'id', sort: 'desc' },
        }),
      ),
    );
  }

  async #take(pipelines: Pipeline[]): Promise<Run[]> {
    const branches = await this.#requests.branchesOf(pipelines.map(({ ref }) => requestIn(ref)));
    return pipelines.map((pipeline, index) => {
      this.#known.set(pipeline.id, Promise.resolve(pipeline));
      return {
        id: pipeline.id,
        stamp: `${pipeline.status} ${pipeline.updated_at}`,
        time: pipeline.created_at,
        outcome: outcomeOf(pipeline),
        workflow: pipeline.name,
        branch: branches[index] ?? cleanName(pipeline.ref),
        commit: pipeline.sha,
      };
    });
  }
}
