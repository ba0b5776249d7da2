import { type OpenAPIHono, z } from '@hono/zod-openapi';
import { answerTo } from '../../app/answers/answer.ts';
import { browseIssues } from '../../app/browse-issues.ts';
import { mergeIssues, resolveIssue, splitIssue } from '../../app/corrections.ts';
import { issueRate } from '../../app/issue-rate.ts';
import { allIssues, showIssue } from '../../app/issues.ts';
import { chooseRepo } from '../../app/scopes.ts';
import { whyRed } from '../../app/why-red.ts';
import { ORDERS, VIEWS } from '../../store/postgres/issue-list.ts';
import { type ApiSetting, endpoint } from './endpoint.ts';
import { ISSUE_PAGE, ISSUE_RATE } from './page-schemas.ts';
import { ANSWER, BLAME, ISSUE, ISSUE_DETAIL, NUMBER, ISSUE_ID as params, TEXT, WRITTEN_NUMBER } from './schemas.ts';

const PAGE_ISSUES = 50;

export function addIssues(api: OpenAPIHono, { service, cascade, checkout }: ApiSetting): void {
  const { store } = service.pipeline;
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
    {
      at: 'GET /issue-list',
      summary: `Issues that pass a filter or a search, ${PAGE_ISSUES} at a time`,
      query: z.object({
        view: z.enum(VIEWS).default('open').describe('`request` holds open issues of one pull request alone'),
        sort: z.enum(ORDERS).default('priority').describe('`priority` is new and regressed first, then CI time lost'),
        q: TEXT.max(500).optional(),
        by: z.enum(['words', 'meaning']).default('words'),
        repo: TEXT.optional(),
        blame: BLAME.optional(),
        branch: TEXT.optional(),
        job: TEXT.optional().describe("A job's name"),
        page: WRITTEN_NUMBER.default(1),
      }),
      reply: ISSUE_PAGE,
    },
    async ({ page, ...filter }) => {
      const paging = { offset: (page - 1) * PAGE_ISSUES, limit: PAGE_ISSUES };
      return { ...(await browseIssues(store, cascade.embedder, { ...filter, ...paging })), ...paging };
    },
  );
  endpoint(
    api,
    {
      at: 'GET /issues/{id}',
      summary: "An issue's finding, symptoms, jobs and trace",
      params,
      query: z.object({ latest: WRITTEN_NUMBER.optional().describe('List only this many of its jobs') }),
      reply: ISSUE_DETAIL,
    },
    ({ id, latest }) => showIssue(store, id, latest),
  );
  endpoint(
    api,
    {
      at: 'GET /issues/{id}/rate',
      summary: 'The failure rate of the jobs that an issue hits or, in a stream, the rate of its events',
      params,
      reply: ISSUE_RATE,
    },
    ({ id }) => issueRate(store, id),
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
