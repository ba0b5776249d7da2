import { type OpenAPIHono, z } from '@hono/zod-openapi';
import { healthOf } from '../../app/health.ts';
import { repoNames } from '../../store/postgres/repos.ts';
import { streamNames } from '../../store/postgres/streams.ts';
import { type ApiSetting, endpoint } from './endpoint.ts';
import { COST, COST_REPORT, HEALTH, SETUP } from './page-schemas.ts';
import { TEXT, WRITTEN_NUMBER } from './schemas.ts';

export function addReports(api: OpenAPIHono, { service, access, models, costs }: ApiSetting): void {
  const { store } = service.pipeline;
  endpoint(
    api,
    { at: 'GET /setup', summary: 'The repositories that it knows, and its models', reply: SETUP },
    async () => ({
      repos: await repoNames(await store.postgres()),
      streams: await streamNames(await store.postgres()),
      models: Object.fromEntries(Object.entries(models).map(([tier, { model }]) => [tier, model])),
      hasToken: access.token !== undefined,
    }),
  );
  endpoint(
    api,
    {
      at: 'GET /ci-health',
      summary: 'Failure rate and duration by workflow, the flakiest tests and the slowest steps',
      query: z.object({
        repo: TEXT.optional(),
        days: WRITTEN_NUMBER.max(365).default(14).describe('Up to the latest job'),
      }),
      reply: HEALTH,
    },
    (request) => healthOf(store, request),
  );
  endpoint(
    api,
    { at: 'GET /costs', summary: 'Tokens and spending by model, role and tier', reply: z.array(COST) },
    () => costs.costs(),
  );
  endpoint(
    api,
    {
      at: 'GET /costs/report',
      summary: 'What became of all failures, and the saving against sending each to the frontier model',
      query: z.object({
        tokensPerLine: WRITTEN_NUMBER.default(25),
        maxInputTokens: WRITTEN_NUMBER.default(100_000),
        outputTokens: WRITTEN_NUMBER.default(1000),
      }),
      reply: COST_REPORT,
    },
    (assumptions) => costs.report(assumptions),
  );
}
