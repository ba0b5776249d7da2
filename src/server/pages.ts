import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type Context, Hono } from 'hono';
import { compress } from 'hono/compress';
import { getMimeType } from 'hono/utils/mime';

/** As in src/web/app.tsx. */
const PAGES = [
  '/',
  '/issues',
  '/issues/:id',
  '/log',
  '/health',
  '/costs',
  '/decisions',
  '/decisions/questions',
  '/sql',
];

/** A browser is going to this address, and not a script. */
export const wantsPage = ({ req }: Context): boolean =>
  req.method === 'GET' && Boolean(req.header('accept')?.includes('text/html'));

interface Pages {
  routes: Hono;
  /** The pages say in a browser that an address leads nowhere. */
  missing(context: Context): Response;
}

/** Serves the built pages from memory. A file's name holds its hash, so a browser may keep it. */
export function builtPages(): Pages {
  const index = createRequire(import.meta.url).resolve('#web');
  const shell = readFileSync(index, 'utf8');
  const folder = join(dirname(index), 'assets');
  const assets = new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
  const page = (context: Context, status: 200 | 404): Response =>
    context.html(shell, status, { 'cache-control': 'no-store' });
  const routes = new Hono()
    .on('GET', PAGES, (context) => page(context, 200))
    .get('/assets/:name', compress(), (context) => {
      const name = context.req.param('name');
      const bytes = assets.get(name);
      if (!bytes) return context.notFound();
      return context.body(bytes, 200, {
        'content-type': getMimeType(name) ?? 'application/octet-stream',
        'cache-control': 'private, max-age=31536000, immutable',
      });
    });
  return { routes, missing: (context) => page(context, 404) };
}
