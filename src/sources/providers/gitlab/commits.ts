import { z } from 'zod';
import { hash, text, time } from '../fields.ts';
import { type CommitCalls, subjectOf } from '../remote-commits.ts';
import { type Project, READ } from './shapes.ts';

const MAX_RANGE = 300;
const MAX_FILES = 100;

const headShape = z
  .object({ id: hash, title: text, committed_date: time, parent_ids: z.array(z.unknown()).catch([]) })
  .transform((commit) => ({
    hash: commit.id,
    time: commit.committed_date,
    subject: subjectOf(commit.title),
    isMerge: commit.parent_ids.length > 1,
  }));

const diffList = z.array(
  z.object({ new_path: text, diff: text }).transform((file) => ({ path: file.new_path, patch: file.diff })),
);

export function commitCalls({ api, path: project, repo }: Project): CommitCalls {
  const path = `${project}/repository`;
  const call = { to: `read the commits of ${repo}`, needs: READ, optional: true, once: true };
  return {
    head: (name) =>
      api.get(`${path}/commits/${encodeURIComponent(name)}`, headShape, { ...call, query: { stats: 'false' } }),
    async holds(commit, ancestor) {
      const base = await api.get(`${path}/merge_base`, headShape, { ...call, query: { 'refs[]': [commit, ancestor] } });
      return base.hash.startsWith(ancestor);
    },
    async range(from, to) {
      const { commits } = await api.get(`${path}/compare`, z.object({ commits: z.array(headShape) }), {
        ...call,
        query: { from, to },
      });
      return commits.slice(-MAX_RANGE);
    },
    patches: (commit) =>
      api.get(`${path}/commits/${commit}/diff`, diffList, { ...call, query: { per_page: MAX_FILES } }),
  };
}
