import { execSync } from 'node:child_process';
import { chmod, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { buildScripts } from './build-scripts.mjs';
import { buildWeb } from './build-web.mjs';

/** Users' first run unpacks this cluster instead of initialising one. It depends only on PGlite's version. */
async function emptyPostgres() {
  const { dependencies } = JSON.parse(await readFile('package.json', 'utf8'));
  const cached = `node_modules/.cache/small-postgres-${dependencies['@electric-sql/pglite']}.tgz`;
  const earlier = await readFile(cached).catch(() => undefined);
  if (earlier) return earlier;
  const { PGlite } = await import('@electric-sql/pglite');
  // Without its templates, and with 1 MiB segments of log, it has under half the files and bytes to unpack.
  const postgres = await PGlite.create({ initDbStartParams: ['--wal-segsize=1'] });
  await postgres.query('UPDATE pg_database SET datistemplate = false');
  for (const name of ['template0', 'template1']) await postgres.query(`DROP DATABASE ${name}`);
  await postgres.query('CHECKPOINT');
  const bytes = Buffer.from(await (await postgres.dumpDataDir('gzip')).arrayBuffer());
  await postgres.close();
  await mkdir('node_modules/.cache', { recursive: true });
  await writeFile(cached, bytes);
  return bytes;
}

await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    cli: 'src/cli/entry.ts',
    decide: 'src/decide/index.ts',
    loop: 'src/loop/index.ts',
    thread: 'src/app/thread.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
});
await buildScripts();
await buildWeb();
await chmod('dist/cli.js', 0o755);
await writeFile('dist/empty-postgres.tgz', await emptyPostgres());
// Under `npm install --global`, npm would look for tsc among the global packages.
execSync('npm exec --no --global=false -- tsc --project tsconfig.types.json', { stdio: 'inherit' });
