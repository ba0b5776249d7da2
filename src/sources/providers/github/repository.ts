import { z } from 'zod';
import { isRepoName } from '../address.ts';
import type { Api } from '../api.ts';
import { name, pathId } from '../fields.ts';
import { type Address, ignoring, isTrouble } from '../provider.ts';
import { gather } from '../wire.ts';
import { READ_ACTIONS, runList } from './shapes.ts';

const repoShape = z.object({
  full_name: z.string().refine((repo) => isRepoName('github', repo)),
  default_branch: name,
});

/** A repository, and the way to it. */
export interface Repository {
  api: Api;
  /** The start of its calls' paths. */
  path: string;
  repo: string;
  defaultBranch: string;
  isDefaultGuessed?: boolean;
}

/** GitHub's lookalikes may have only runs, jobs and logs. A token without access sees none of those either. */
export async function findRepository(api: Api, { repo, job }: Address): Promise<Repository> {
  const path = `/repos/${repo}`;
  const call = { to: `read the repository ${repo}`, needs: READ_ACTIONS, once: true };
  try {
    const { full_name, default_branch } = await api.get(path, repoShape, { ...call, mustExist: true });
    return { api, path: `/repos/${full_name}`, repo: full_name, defaultBranch: default_branch };
  } catch (error) {
    if (!isTrouble(error, 'setup') || error.status !== 404) throw error;
    const unseen = ignoring('setup', 'gone');
    const runs = await api.get(`${path}/actions/runs`, runList, { ...call, mustExist: true }).catch(unseen);
    const hasLog = (id: string): Promise<boolean | undefined> =>
      api
        .download(`${path}/actions/jobs/${pathId(id)}/logs`, call, (bytes) => gather(bytes, 0))
        .then(() => true, unseen);
    if (!runs && !(job && (await hasLog(job)))) throw error;
    const pushed = new Set(runs?.filter(({ event }) => !event.startsWith('pull_')).map((run) => run.head_branch));
    const defaultBranch = pushed.has('master') && !pushed.has('main') ? 'master' : 'main';
    return { api, path, repo, defaultBranch, isDefaultGuessed: true };
  }
}
