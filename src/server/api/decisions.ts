import { type OpenAPIHono, z } from '@hono/zod-openapi';
import { type ApiSetting, endpoint } from './endpoint.ts';
import { QUESTION, WAITING } from './page-schemas.ts';

export function addDecisions(api: OpenAPIHono, { desk }: ApiSetting): void {
  endpoint(api, { at: 'GET /decisions', summary: 'The oldest decisions that wait for a person', reply: WAITING }, () =>
    desk.waiting(),
  );
  endpoint(
    api,
    {
      at: 'POST /decisions/{id}/answer',
      summary: "Note a person's answer",
      params: z.object({ id: z.string().regex(/^[0-9a-f]+-[0-9a-f]+$/, "must be a decision's id") }),
      json: z.object({ answer: z.string() }),
      reply: z.object({ answer: z.union([z.string(), z.number(), z.boolean()]) }),
    },
    async ({ id, answer }) => ({ answer: await desk.answer(id, answer) }),
  );
  endpoint(
    api,
    { at: 'GET /questions', summary: "Each question's thresholds, trials and shadow mode", reply: z.array(QUESTION) },
    () => desk.questions(),
  );
  endpoint(
    api,
    { at: 'POST /questions/calibrate', summary: 'Refit every question', reply: z.object({ questions: z.int() }) },
    async () => ({ questions: await desk.calibrate() }),
  );
}
