#!/usr/bin/env node

/**
 * An agent waits for the hook before each command, and `explain` ends many a pipe. So each is one script, with V8's
 * compiled code beside it, and this file has no static import, each of which would cost a millisecond or two.
 */
function load<Exports>(name: string): Exports {
  const { readFileSync } = process.getBuiltinModule('node:fs');
  const { Script } = process.getBuiltinModule('node:vm');
  const filename = `${import.meta.dirname}/${name}.js`;
  // V8 sets aside compiled code that another version of it made.
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${filename}.v8`) });
  return script.runInThisContext()(
    (id: string) => process.getBuiltinModule(id) ?? process.getBuiltinModule('node:module').createRequire(filename)(id),
  );
}

/** Spares the wait for V8 to finish compiling code that will never run. */
const exitOnceWritten = (): unknown => process.stdout.write('', () => process.stderr.write('', () => process.exit()));

const words = process.argv.slice(2);
const [command, agent, ...flags] = words;
const shadow = flags[0] === '--shadow';
const [option, data, ...others] = flags.slice(Number(shadow));
const isPlain = option === undefined || (option === '--data' && data && others.length === 0);

if (command === 'hook' && (agent === 'claude' || agent === 'codex') && isPlain)
  load<typeof import('./hook.ts')>('hook').runHook(agent, { shadow, data }, () => import('../app/loop/hook-extras.ts'));
else if (command === 'explain') {
  const { main } = load<typeof import('./main.ts')>('explain');
  // Without the flag, each pattern is compiled twice. It voids compiled code that is loaded later, Node's own included.
  for (const id of ['node:crypto', 'node:zlib', 'node:fs/promises']) process.getBuiltinModule(id);
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-regexp-tier-up');
  main(words).then(exitOnceWritten);
} else import('./main.ts').then(({ main }) => main(words));
