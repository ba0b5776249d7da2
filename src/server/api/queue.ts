import { type OpenAPIHono, z } from '@hono/zod-openapi';
import { type ApiSetting, endpoint } from './endpoint.ts';
import { TIME } from './schemas.ts';

export function addQueue(api: OpenAPIHono, { service: { queue } }: ApiSetting): void {
  const [text, count] = [z.string(), z.int()];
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
