import { readFileSync, writeSync } from 'node:fs';
import { loadConfig } from '../app/config.ts';
import { answerHook, type HookExtras, isGuarded } from '../app/loop/guard.ts';
import { safeText } from '../logs/read/redact.ts';
import { type Agent, type HookEvent, parseEvent, replyToFailure } from '../loop/hooks/protocol.ts';

export interface HookFlags {
  data?: string | undefined;
  shadow?: boolean | undefined;
}

/** Plain JSON is read at once. Any other file goes to the full reader, which knows encodings and words its errors. */
function lazily(load: () => Promise<{ extras: HookExtras }>): HookExtras {
  return {
    async readJson(path, interpret) {
      try {
        return interpret(JSON.parse(readFileSync(path, 'utf8')));
      } catch {
        return (await load()).extras.readJson(path, interpret);
      }
    },
    consult: async (...args) => (await load()).extras.consult(...args),
    assist: async (call) => (await load()).extras.assist(call),
  };
}

/** Node's streams take longer to load than the hook takes to run, so they serve only where a pipe would block. */
async function readInput(): Promise<string> {
  try {
    return readFileSync(0, 'utf8');
  } catch {
    return process.getBuiltinModule('node:stream/consumers').text(process.stdin);
  }
}

function print(output: object): void {
  const line = `${JSON.stringify(output)}\n`;
  if (line.length <= 4096) writeSync(1, line);
  else process.stdout.write(line);
}

/** Answers the event on standard input. Both agents run a command whose hook failed, so a failure becomes a question. */
export async function runHook(
  agent: Agent,
  flags: HookFlags,
  load: () => Promise<{ extras: HookExtras }>,
): Promise<void> {
  const shadow = flags.shadow ?? false;
  let event: HookEvent | undefined;
  try {
    event = parseEvent(await readInput());
    const output = await answerHook({ agent, event, shadow, dataFolder: loadConfig(flags).dataFolder }, lazily(load));
    if (output) print(output);
  } catch (error) {
    const cause = safeText(error instanceof Error ? error.message : String(error));
    if (!shadow && (!event || isGuarded(event))) return print(replyToFailure(agent, cause).output);
    console.error(`culprit: ${cause}`);
    process.exitCode = 1;
  }
}
