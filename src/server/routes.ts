import { setTimeout as sleep } from 'node:timers/promises';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { type Context, Hono } from 'hono';
import type { Service } from '../app/service/service.ts';
import { mcpServer } from '../mcp/server.ts';
import { type Access, guard } from './access.ts';
import { apiRoutes } from './api/api.ts';
import type { ApiSetting } from './api/endpoint.ts';
import { answerError } from './errors.ts';
import { HEADERS } from './headers.ts';
import type { Monitor } from './monitor.ts';
import { otlpRoutes } from './otlp.ts';
import { builtPages, wantsPage } from './pages.ts';
import { sessionRoutes } from './session.ts';
import { webhookRoutes } from './webhooks.ts';

interface Setting {
  service: Service;
  monitor: Monitor;
  access: Access;
}

/** A server that has gone silent is down too. */
const PROBE_MS = 3000;

const works = (probe: Promise<unknown>): Promise<boolean> =>
  Promise.race([probe.then(() => true), sleep(PROBE_MS, false, { ref: false })]).catch(() => false);

const nothingHere = (context: Context): Response =>
  context.json({ error: 'There is nothing here. /api/openapi.json describes the API.' }, 404);

export function workerRoutes({ service, monitor, access }: Setting): Hono {
  const { store } = service.pipeline;
  return new Hono()
    .use(monitor.requests, HEADERS, guard(access))
    .onError(answerError(monitor.log))
    .notFound(nothingHere)
    .get('/healthz', async (context) => {
      // An embedded engine lives as long as this process, and may be busy for a while.
      const [postgres, clickhouse] = await Promise.all([
        !store.servers.postgres || works((await store.postgres()).query('SELECT 1')),
        !store.servers.clickhouse || works(store.clickhouse.run('SELECT 1')),
      ]);
      // Without ClickHouse, webhooks can still be taken, so the server must stay in its load balancer.
      return context.json({ ok: postgres && clickhouse, postgres, clickhouse }, postgres ? 200 : 503);
    })
    .get('/metrics', () => monitor.metrics(service.queue));
}

export function serverRoutes(setting: Setting & ApiSetting): Hono {
  const { service, access, cascade, checkout } = setting;
  const mcp = createMcpHandler(() =>
    mcpServer({ lease: { use: (work) => work(service.pipeline.store) }, cascade, checkout }),
  );
  const pages = builtPages();
  return workerRoutes(setting)
    .route('/webhooks', webhookRoutes(service, access.webhookSecret))
    .route('/', otlpRoutes(service))
    .route('/', apiRoutes(setting))
    .all('/mcp', ({ req }) => mcp.fetch(req.raw))
    .route('/', sessionRoutes(access))
    .route('/', pages.routes)
    .notFound((context) =>
      wantsPage(context) && !context.req.path.startsWith('/api/') ? pages.missing(context) : nothingHere(context),
    );
}
