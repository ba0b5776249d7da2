import { createRoute, type OpenAPIHono, z } from '@hono/zod-openapi';
import type { CostReports } from '../../app/cost-report.ts';
import { withIsoTimes } from '../../app/json.ts';
import type { ReviewDesk } from '../../app/review-desk.ts';
import type { FixRuns } from '../../app/service/fix-runs.ts';
import type { Service } from '../../app/service/service.ts';
import type { Settings } from '../../app/settings.ts';
import type { Cascade } from '../../decide/cascade.ts';
import type { Access } from '../access.ts';
import { limitedTo } from '../errors.ts';

const JSON_MEBIBYTES = 1;
const FORM_MEBIBYTES = 64;

export interface ApiSetting {
  service: Service;
  cascade: Cascade;
  checkout: string | undefined;
  access: Access;
  models: Settings['models'];
  costs: CostReports;
  desk: ReviewDesk;
  fixes: FixRuns;
}

interface Endpoint<Params, Query, Body, Reply> {
  /** Such as `GET /issues/{id}`. */
  at: `${'GET' | 'POST'} /${string}`;
  summary: string;
  params?: z.ZodObject & z.ZodType<Params>;
  query?: z.ZodObject & z.ZodType<Query>;
  json?: z.ZodType<Body>;
  form?: z.ZodType<Body>;
  reply: z.ZodType<Reply>;
}

const content = (type: string, schema: z.ZodType): Record<string, { schema: z.ZodType }> => ({ [type]: { schema } });
const FAILURE = {
  description: 'Why it was refused',
  content: content('application/json', z.object({ error: z.string() }).openapi('Error')),
};

export const jsonText = (text: string): Response =>
  new Response(text, { headers: { 'content-type': 'application/json' } });

/** Adds an endpoint to the API and its OpenAPI document. The compiler holds `run` to the reply's schema. */
export function endpoint<Params, Query, Body, Reply>(
  api: OpenAPIHono,
  { at, summary, params, query, json, form, reply }: Endpoint<Params, Query, Body, Reply>,
  run: (given: Params & Query & Body) => Promise<NoInfer<Reply> | Response>,
): void {
  const [method, path] = at.split(' ') as ['GET' | 'POST', string];
  const body = json ? content('application/json', json) : form && content('multipart/form-data', form);
  const route = createRoute({
    method: method === 'GET' ? 'get' : 'post',
    path: `/api${path}`,
    summary,
    middleware: [limitedTo(form ? FORM_MEBIBYTES : JSON_MEBIBYTES)],
    request: { params, query, ...(body && { body: { required: true, content: body } }) },
    responses: { 200: { description: summary, content: content('application/json', reply) }, default: FAILURE },
  });
  const handler = async ({ req }: { req: { valid(part: string): object } }): Promise<Response> => {
    const result = await run(Object.assign({}, ...['json', 'form', 'query', 'param'].map((part) => req.valid(part))));
    return result instanceof Response ? result : jsonText(withIsoTimes(result));
  };
  api.openapi(route, handler as never);
}
