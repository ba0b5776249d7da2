import { type OpenAPIHono, z } from '@hono/zod-openapi';
import { answerTo } from '../../app/answers/answer.ts';
import { mergeIssues, resolveIssue, splitIssue } from '../../app/corrections.ts';
import { investigate } from '../../app/investigations.ts';
import { allIssues, showIssue } from '../../app/issues.ts';
import { chooseRepo } from '../../app/scopes.ts';
import { whyRed } from '../../app/why-red.ts';
import { type ApiSetting, endpoint } from './endpoint.ts';
import { ANSWER, FINDING, ISSUE, ISSUE_DETAIL, NUMBER, TEXT, WRITTEN_NUMBER } from './schemas.ts';

const params = z.object({ id: WRITTEN_NUMBER });

export function addIssues(api: OpenAPIHono, { service, cascade, checkout }: ApiSetting): void {
  const { store, investigator } = service.pipeline;
  endpoint(
    api,
    {
      at: 'GET /issues',
      summary: 'Issues, latest first',
      query: z.object({ repo: TEXT.optional(), state: z.enum(['open', 'resolved']).optional() }),
      reply: z.array(ISSUE),
    },
    async ({ repo, state }) =>
      (await allIssues(store)).filter(
        (issue) => issue.repo === (repo ?? issue.repo) && issue.state === (state ?? issue.state),
      ),
  );
  endpoint(
    api,
    { at: 'GET /issues/{id}', summary: "An issue's finding, symptoms and jobs", params, reply: ISSUE_DETAIL },
    ({ id }) => showIssue(store, id),
  );
  endpoint(
    api,
    {
      at: 'POST /issues/{id}/merge',
      summary: 'Make other issues part of this one',
      params,
      json: z.object({ others: z.array(NUMBER).min(1).max(1000) }),
      reply: ISSUE,
    },
    ({ id, others }) => mergeIssues(store, cascade, [id, ...others]),
  );
  endpoint(
    api,
    {
      at: 'POST /issues/{id}/split',
      summary: 'Move jobs or symptoms to a new issue. The reply has the new issue, then the old',
      params,
      json: z
        .object({ jobs: z.array(TEXT).default([]), symptoms: z.array(TEXT).default([]) })
        .refine(({ jobs, symptoms }) => jobs.length > 0 !== symptoms.length > 0, 'name either jobs or symptoms'),
      reply: z.array(ISSUE),
    },
    async (request) => (await splitIssue(store, cascade, request)).issues,
  );
  endpoint(
    api,
    {
      at: 'POST /issues/{id}/resolve',
      summary: 'Mark an issue as fixed',
      params,
      query: z.object({ commit: TEXT.optional().describe('The commit that fixed it') }),
      reply: ISSUE,
    },
    ({ id, commit }) => resolveIssue(store, id, { commit, checkout }),
  );
  endpoint(
    api,
    {
      at: 'POST /issues/{id}/investigate',
      summary: 'Investigate an issue now, with the planner if there is one',
      params,
      reply: FINDING,
    },
    async ({ id }) => (await investigate(store, investigator, { id, checkout })).finding,
  );
  endpoint(
    api,
    {
      at: 'GET /why-red',
      summary: 'Why a branch, run or pull request is red. Give one of the three',
      query: z.object({ repo: TEXT, branch: TEXT, run: TEXT, pullRequest: WRITTEN_NUMBER }).partial(),
      reply: z.object({ jobs: z.int().describe('0 if nothing is known of it'), answer: ANSWER }),
    },
    async (place) => {
      const { jobs, failed, gap } = await whyRed(store, { ...place, repo: await chooseRepo(store, place.repo) });
      return { jobs, answer: await answerTo(await store.postgres(), failed, gap) };
    },
  );
}
