import type { OpenAPIHono, z } from '@hono/zod-openapi';
import { investigate } from '../../app/investigations.ts';
import { stepsSoFar } from '../../app/live-trace.ts';
import { type ApiSetting, endpoint } from './endpoint.ts';
import { ACTIVITY } from './page-schemas.ts';
import { FINDING, ISSUE_ID as params } from './schemas.ts';

/** Investigating and fixing, which take long enough to be watched. */
export function addIssueWork(api: OpenAPIHono, { service, checkout, fixes }: ApiSetting): void {
  const { store, investigator } = service.pipeline;
  const activityOn = async (id: number): Promise<z.infer<typeof ACTIVITY>> => ({
    trace: await stepsSoFar(await store.postgres(), id),
    fix: fixes.of(id),
  });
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
      at: 'POST /issues/{id}/fix',
      summary: 'Start a fix on a new local branch. Nothing is pushed',
      params,
      reply: ACTIVITY,
    },
    async ({ id }) => activityOn(await fixes.start(id)),
  );
  endpoint(
    api,
    { at: 'POST /issues/{id}/fix/stop', summary: 'Stop its fix, if one is under way', params, reply: ACTIVITY },
    async ({ id }) => {
      await fixes.stop(id);
      return activityOn(id);
    },
  );
  endpoint(
    api,
    {
      at: 'GET /issues/{id}/activity',
      summary: 'The investigation under way, and the latest fix',
      params,
      reply: ACTIVITY,
    },
    ({ id }) => activityOn(id),
  );
}
