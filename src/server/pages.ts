import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Hono } from 'hono';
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

/** Serves the built pages from memory. A file's name holds its hash, so a browser may keep it. */
export function pageRoutes(): Hono {
  const index = createRequire(import.meta.url).resolve('#web');
  const shell = readFileSync(index, 'utf8');
  const folder = join(dirname(index), 'assets');
  const assets = new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
  return new Hono()
    .on('GET', PAGES, (context) => context.html(shell, 200, { 'cache-control': 'no-store' }))
    .get('/assets/:name', compress(), (context) => {
      const name = context.req.param('name');
      const bytes = assets.get(name);
      if (!bytes) return context.notFound();
      return context.body(bytes, 200, {
        'content-type': getMimeType(name) ?? 'application/octet-stream',
        'cache-control': 'private, max-age=31536000, immutable',
      });
    });
}
