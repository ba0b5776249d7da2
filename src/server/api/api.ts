import { OpenAPIHono, z } from '@hono/zod-openapi';
import { HTTPException } from 'hono/http-exception';
import manifest from '../../../package.json' with { type: 'json' };
import { currentHistory } from '../../app/decision-history.ts';
import { Refusal } from '../../app/errors.ts';
import { costsIn } from '../../decide/log/costs.ts';
import { type ApiSetting, endpoint, jsonText } from './endpoint.ts';
import { addIssues } from './issues.ts';
import { addJobs } from './jobs.ts';
import { TIME } from './schemas.ts';

/** A reply is held in memory, beside the server's other work. */
const SQL_LIMITS = { seconds: 30, rows: 100_000, bytes: 2 ** 30 };
const MAX_REPLY_CHARS = 64 * 2 ** 20;

function addReports(api: OpenAPIHono, { service: { pipeline, queue }, cascade }: ApiSetting): void {
  const { store } = pipeline;
  endpoint(
    api,
    {
      at: 'POST /sql',
      summary: 'The rows of one ClickHouse query that only reads',
      json: z.object({ query: z.string() }),
      reply: z.array(z.record(z.string(), z.unknown())),
    },
    async ({ query }) => {
      const rows: string[] = [];
      let chars = 0;
      for await (const row of store.clickhouse.readOnly(query, SQL_LIMITS)) {
        chars += row.length;
        if (chars > MAX_REPLY_CHARS) throw new Refusal('The rows are past the limit of 64 MiB. Narrow the query.');
        rows.push(row);
      }
      // Parsing them would round a 64-bit number.
      return jsonText(`[${rows.join()}]`);
    },
  );
  const [text, count] = [z.string(), z.int()];
  endpoint(
    api,
    {
      at: 'GET /costs',
      summary: 'Tokens and spending by model, role and tier',
      reply: z.array(
        z.object({
          model: text,
          role: text,
          tier: text,
          inputTokens: count,
          outputTokens: count,
          usd: z.number().nullable(),
        }),
      ),
    },
    async () => costsIn(await currentHistory(store, cascade)),
  );
  endpoint(
    api,
    {
      at: 'GET /queue',
      summary: 'Waiting work, and dead letters by cause',
      reply: z.object({
        queues: z.array(z.object({ queue: text, waiting: count, running: count })),
        deadLetters: z.array(z.object({ queue: text, why: text, tasks: count, task: z.unknown(), time: TIME })),
      }),
    },
    () => queue.report(),
  );
  endpoint(
    api,
    { at: 'POST /queue/retry', summary: 'Put the dead letters back in the queue', reply: z.object({ tasks: count }) },
    async () => ({ tasks: await queue.retryDead() }),
  );
}

export function apiRoutes(setting: ApiSetting): OpenAPIHono {
  const api = new OpenAPIHono({
    defaultHook(result) {
      if (result.success) return;
      const faults = result.error.issues.map(({ path, message }) =>
        [path.join('.'), message].filter(Boolean).join(': '),
      );
      throw new HTTPException(400, { message: faults.join('; ') });
    },
  });
  for (const add of [addIssues, addJobs, addReports]) add(api, setting);
  api.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  return api.doc31('/api/openapi.json', {
    openapi: '3.1.0',
    info: { title: 'Culprit', version: manifest.version },
    security: [{ token: [] }, {}],
  });
}
