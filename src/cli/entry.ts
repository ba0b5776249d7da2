#!/usr/bin/env node
import type { runHook } from './hook.ts';

/**
 * An agent waits for the hook before each command. So the hook is one script of its own, with V8's compiled code
 * beside it, and this file has no static import, each of which would cost a millisecond or two.
 */
function loadHook(): typeof runHook {
  const { readFileSync } = process.getBuiltinModule('node:fs');
  const { Script } = process.getBuiltinModule('node:vm');
  const filename = `${import.meta.dirname}/hook.js`;
  // V8 sets aside compiled code that another version of it made.
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${filename}.v8`) });
  return script.runInThisContext()(process.getBuiltinModule).runHook;
}

const [command, agent, ...flags] = process.argv.slice(2);
const shadow = flags[0] === '--shadow';
const [option, data, ...others] = flags.slice(Number(shadow));
const isPlain = option === undefined || (option === '--data' && data && others.length === 0);

if (command === 'hook' && (agent === 'claude' || agent === 'codex') && isPlain)
  loadHook()(agent, { shadow, data }, () => import('../app/loop/hook-extras.ts'));
else import('./main.ts');
