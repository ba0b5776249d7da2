import { Mutex } from 'async-mutex';
import { z } from 'zod';
import { Lookups } from '../cache.ts';
import { commentFields, putComment } from '../comment.ts';
import { cleanName, hash, id, pathId, text } from '../fields.ts';
import { ignoring, type Provider, type PullRequest } from '../provider.ts';
import { type Project, READ } from './shapes.ts';

const requestShape = z
  .object({
    iid: z.int(),
    state: text,
    sha: hash,
    source_branch: text,
    source_project_id: id.catch(''),
    target_project_id: id,
  })
  .transform(({ iid, state, sha, source_branch, source_project_id, target_project_id }): PullRequest => {
    // A fork's `main` must never be taken for ours.
    const fork = source_project_id === target_project_id ? '' : `fork-${source_project_id}:`;
    return {
      number: iid,
      isOpen: state === 'opened' || state === 'locked',
      branch: cleanName(fork + source_branch),
      commit: sha,
    };
  });
const requestList = z.array(requestShape);
const noteList = z.array(commentFields.extend({ author: z.object({ id }).catch({ id: '' }) }));

export class MergeRequests {
  readonly #at: Project;
  readonly #branches = new Lookups<string | undefined>(2000);
  readonly #fromBranch = new Lookups<number>(500, 60_000);
  readonly #user = new Lookups<{ id: string }>(1);
  /** Two updates at once would each find no note, and add one. */
  readonly #commenting = new Mutex();

  constructor(at: Project) {
    this.#at = at;
  }

  async get(number: number): Promise<PullRequest> {
    const { api, path, repo } = this.#at;
    const call = { to: `read merge request ${number} of ${repo}`, needs: READ };
    return api.get(`${path}/merge_requests/${pathId(number)}`, requestShape, call);
  }

  async from(branch: string): Promise<PullRequest | undefined> {
    const open = await this.#list({ state: 'opened', source_branch: branch.split(':').at(-1) ?? '' });
    return open.find((request) => request.branch === branch);
  }

  async openDraft({ branch, into, title, body }: Parameters<Provider['openDraft']>[0]): Promise<number> {
    const { api, path, repo } = this.#at;
    const call = { to: `open a merge request in ${repo}`, needs: 'the scope "api" and the role Developer' };
    const draft = { source_branch: branch, target_branch: into, title: `Draft: ${title}`, description: body };
    const known = await this.from(branch);
    return (
      known?.number ??
      (await api.create(`${path}/merge_requests`, z.object({ iid: z.int() }), { ...call, body: draft })).iid
    );
  }

  numberFrom(branch: string): Promise<number> {
    return this.#fromBranch.load(
      branch,
      async () => (await this.from(branch).catch(ignoring('setup', 'gone')))?.number ?? 0,
    );
  }

  /** The source branches of up to a page of requests, in one call. */
  branchesOf(numbers: number[]): Promise<(string | undefined)[]> {
    const unknown = [...new Set(numbers.filter(Boolean).map(String))].filter((number) => !this.#branches.get(number));
    let listing: Promise<PullRequest[] | undefined> | undefined;
    const fetch = async (number: number): Promise<string | undefined> => {
      listing ??= this.#list({ 'iids[]': unknown }).catch(ignoring('setup', 'gone'));
      return (await listing)?.find((request) => request.number === number)?.branch;
    };
    return Promise.all(
      numbers.map((number) => (number ? this.#branches.load(String(number), () => fetch(number)) : undefined)),
    );
  }

  readonly comment: Provider['comment'] = (request, comment) =>
    this.#commenting.runExclusive(() => {
      const { api, path, repo } = this.#at;
      const call = {
        to: `comment on merge request ${request} of ${repo}`,
        needs: 'the scope "api" and the role Reporter',
      };
      const notes = `${path}/merge_requests/${pathId(request)}/notes`;
      const user = (): Promise<{ id: string }> => api.get('/user', z.object({ id }), call);
      return putComment(
        {
          pages: api.pages(notes, noteList, { ...call, query: { sort: 'asc', order_by: 'created_at' } }),
          isOurs: async ({ author }) => author.id === (await this.#user.load('', user)).id,
          add: (body) => api.write(notes, { ...call, method: 'POST', body: { body } }),
          edit: (note, body) => api.write(`${notes}/${note}`, { ...call, method: 'PUT', body: { body } }),
        },
        comment,
      );
    });

  #list(query: Record<string, string | string[]>): Promise<PullRequest[]> {
    const { api, path, repo } = this.#at;
    return api.all(`${path}/merge_requests`, requestList, {
      query,
      to: `list the merge requests of ${repo}`,
      needs: READ,
    });
  }
}
