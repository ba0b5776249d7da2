import { z } from 'zod';
import { hash, text, time } from '../fields.ts';
import { type CommitCalls, subjectOf } from '../remote-commits.ts';
import type { Repository } from './repository.ts';
import { permission } from './shapes.ts';

const headShape = z
  .object({
    sha: hash,
    commit: z.object({ message: text, committer: z.object({ date: time }).catch({ date: 0 }) }),
    parents: z.array(z.unknown()).catch([]),
  })
  .transform(({ sha, commit, parents }) => ({
    hash: sha,
    time: commit.committer.date,
    subject: subjectOf(commit.message),
    isMerge: parents.length > 1,
  }));

const filesShape = z.object({ files: z.array(z.object({ filename: text, patch: text })).catch([]) });

export function commitCalls({ api, path, repo }: Repository): CommitCalls {
  const call = { to: `read the commits of ${repo}`, needs: permission('Contents: read'), optional: true, once: true };
  return {
    head: (name) =>
      api.get(`${path}/commits/${encodeURIComponent(name)}`, headShape, { ...call, query: { per_page: 1 } }),
    async holds(commit, ancestor) {
      // Only the first page carries the diff, which can be megabytes.
      const query = { per_page: 1, page: 2 };
      const { status } = await api.get(`${path}/compare/${ancestor}...${commit}`, z.object({ status: z.string() }), {
        ...call,
        query,
      });
      return status === 'ahead' || status === 'identical';
    },
    // With no paging, it gives the latest 250.
    range: async (from, to) =>
      (await api.get(`${path}/compare/${from}...${to}`, z.object({ commits: z.array(headShape) }), call)).commits,
    patches: async (commit) =>
      (await api.get(`${path}/commits/${commit}`, filesShape, call)).files.map(({ filename, patch }) => ({
        path: filename,
        patch,
      })),
  };
}
