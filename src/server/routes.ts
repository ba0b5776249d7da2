import {
  createMcpHandler,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  type McpServer,
  originValidationResponse,
} from '@modelcontextprotocol/server';
import { Hono } from 'hono';

/** A web page can make a browser call loopback, under its own name too, so foreign hosts and origins are refused. */
export function routes(mcpServer: () => McpServer): Hono {
  const mcp = createMcpHandler(mcpServer);
  return new Hono()
    .use(
      async ({ req: { raw } }, next) =>
        hostHeaderValidationResponse(raw, localhostAllowedHostnames()) ??
        originValidationResponse(raw, localhostAllowedOrigins()) ??
        next(),
    )
    .get('/healthz', (context) => context.json({ ok: true }))
    .all('/mcp', ({ req }) => mcp.fetch(req.raw));
}
