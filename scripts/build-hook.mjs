import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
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

/** Bundles the hook as one script, and saves its compiled code. See src/cli/entry.ts. */
export async function buildHook() {
  const filename = 'dist/hook.js';
  await build({
    entryPoints: ['src/cli/hook.ts'],
    outfile: filename,
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20.19',
    banner: { js: '(function (require) { const module = {};' },
    footer: { js: 'return module.exports; })' },
    logLevel: 'warning',
  });
  const script = new Script(await readFile(filename, 'utf8'), { filename });
  const folder = await mkdtemp(join(tmpdir(), 'culprit-build-'));
  const fs = process.getBuiltinModule('node:fs');
  let event;
  // The warm-up reads a made-up event and an empty config, and prints nothing.
  const quiet = { ...fs, writeSync() {}, readFileSync: (path) => (path === 0 ? JSON.stringify(event) : '{}') };
  const { runHook } = script.runInThisContext()((name) =>
    name === 'node:fs' ? quiet : process.getBuiltinModule(name),
  );
  for (const command of WARM_UP) {
    event = { hook_event_name: 'PreToolUse', session_id: 'a', cwd: folder, tool_name: 'Bash', tool_input: { command } };
    await runHook('claude', { data: folder });
  }
  await rm(folder, { recursive: true });
  await writeFile(`${filename}.v8`, script.createCachedData());
}
