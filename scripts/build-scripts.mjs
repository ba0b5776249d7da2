import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** Commands that are only judged, so that V8 compiles the code that most calls need. */
const WARM_UP = [
  'cd src && npm test 2>&1 | tail -5',
  'git commit -m "$(cat <<EOF\nx\nEOF\n)"; git push -f',
  'rm -rf "$a" dist > b',
];

/** Bundles one script, has `warmUp` use it, and saves the code that V8 compiled meanwhile. See src/cli/entry.ts. */
async function buildScript(filename, options, warmUp) {
  await build({
    outfile: filename,
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    banner: { js: '(function (require) { const module = {};' },
    footer: { js: 'return module.exports; })' },
    logLevel: 'warning',
    ...options,
  });
  const script = new Script(await readFile(filename, 'utf8'), { filename });
  await warmUp(script.runInThisContext());
  await writeFile(`${filename}.v8`, script.createCachedData());
}

async function warmHook(load) {
  const folder = await mkdtemp(join(tmpdir(), 'culprit-build-'));
  const fs = process.getBuiltinModule('node:fs');
  let event;
  // The warm-up reads a made-up event and an empty config, and prints nothing.
  const quiet = { ...fs, writeSync() {}, readFileSync: (path) => (path === 0 ? JSON.stringify(event) : '{}') };
  const { runHook } = load((name) => (name === 'node:fs' ? quiet : process.getBuiltinModule(name)));
  for (const command of WARM_UP) {
    event = { hook_event_name: 'PreToolUse', session_id: 'a', cwd: folder, tool_name: 'Bash', tool_input: { command } };
    await runHook('claude', { data: folder });
  }
  await rm(folder, { recursive: true });
}

async function warmExplain(load) {
  const { write } = process.stdout;
  process.stdout.write = () => true;
  await load(createRequire(import.meta.url))
    .main(['explain', 'example/recordings/install-no-make.txt', 'example/recordings/integration-race.txt'])
    .finally(() => Object.assign(process.stdout, { write }));
}

/** Leaves out the commands that this script is never given. */
const ONLY_EXPLAIN = {
  name: 'only explain',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/commands\// }, ({ path }) =>
      path.includes('explain') ? null : { external: true },
    ),
};

export async function buildScripts() {
  await buildScript('dist/hook.js', { entryPoints: ['src/cli/hook.ts'] }, warmHook);
  const external = ['sax', 'yauzl', 'zod'];
  await buildScript(
    'dist/explain.js',
    { entryPoints: ['src/cli/main.ts'], external, plugins: [ONLY_EXPLAIN] },
    warmExplain,
  );
}
