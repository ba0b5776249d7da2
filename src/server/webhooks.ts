import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Service } from '../app/service/service.ts';
import { readGitHubWebhook, readGitLabWebhook } from '../sources/providers/webhooks.ts';
import { limitedTo } from './errors.ts';

/** GitHub sends nothing larger. */
const MAX_MEBIBYTES = 25;

/** A webhook is acknowledged as soon as it is in the queue, and not before. */
export function webhookRoutes(service: Service, secret: string | undefined): Hono {
  const routes = new Hono();
  for (const [provider, read] of Object.entries({ github: readGitHubWebhook, gitlab: readGitLabWebhook })) {
    routes.post(`/${provider}`, limitedTo(MAX_MEBIBYTES), async (context) => {
      if (!secret) throw new HTTPException(401, { message: 'Set CULPRIT_WEBHOOK_SECRET on the server.' });
      const events = read({
        headers: context.req.raw.headers,
        body: Buffer.from(await context.req.arrayBuffer()),
        secret,
      });
      if (events === 'unsigned')
        throw new HTTPException(401, { message: 'The signature does not fit CULPRIT_WEBHOOK_SECRET.' });
      if (events === 'malformed') throw new HTTPException(400, { message: `That is no webhook of ${provider}.` });
      if (events.length > 0) await service.receive(events);
      return context.json({ queued: events.length }, events.length > 0 ? 202 : 200);
    });
  }
  return routes;
}
