import { isRecord, list, text } from '../values.ts';
import type { Agent } from './protocol.ts';

type Settings = Record<string, unknown>;

/** Ends each command that is installed, as a shell comment, so that it is found again wherever Culprit lives. */
const MARK = ' # culprit';
const TIMEOUT_SECONDS = 30;

const WIRES: Record<Agent, { event: string; matcher?: string; more?: object }[]> = {
  claude: [
    // Without `onFailure`, a guard that can't start lets every command through.
    { event: 'PreToolUse', matcher: 'Bash', more: { onFailure: 'block' } },
    { event: 'PreToolUse', matcher: 'Write|Agent|Task' },
    { event: 'PostToolUse', matcher: 'Bash' },
    { event: 'UserPromptSubmit' },
    { event: 'Stop' },
  ],
  codex: [{ event: 'PreToolUse', matcher: '^(Bash|apply_patch)$' }, { event: 'UserPromptSubmit' }, { event: 'Stop' }],
};

const isOurs = (hook: unknown): boolean =>
  isRecord(hook) &&
  typeof hook.command === 'string' &&
  (hook.command.endsWith(MARK) || /^culprit hook (?:claude|codex)\b[^;&|]*$/.test(hook.command));

function eventsIn(settings: Settings): Record<string, unknown[]> {
  const { hooks = {} } = settings;
  if (!isRecord(hooks) || !Object.values(hooks).every(Array.isArray))
    throw new TypeError('"hooks" must give each event a list');
  return hooks as Record<string, unknown[]>;
}

function lessOurs(group: unknown): unknown[] {
  if (!isRecord(group) || !Array.isArray(group.hooks) || !group.hooks.some(isOurs)) return [group];
  const hooks = group.hooks.filter((hook) => !isOurs(hook));
  return hooks.length > 0 ? [{ ...group, hooks }] : [];
}

/** Takes Culprit's hooks out of an agent's settings, and with them only what held nothing else. */
export function unwired(settings: Settings): Settings {
  const before = Object.entries(eventsIn(settings));
  const after = before.flatMap(([event, groups]) => {
    const left = groups.flatMap(lessOurs);
    return left.length > 0 || groups.length === 0 ? [[event, left]] : [];
  });
  const { hooks: _, ...rest } = settings;
  if (after.length > 0) return { ...settings, hooks: Object.fromEntries(after) };
  return before.length > 0 ? rest : settings;
}

/** The command that starts Culprit's hooks, if the settings have them. */
export const commandIn = (settings: Settings): string =>
  text(
    list(Object.values(eventsIn(settings)).flat())
      .flatMap(({ hooks }) => list(hooks))
      .find(isOurs)?.command,
  );

export function wired(settings: Settings, agent: Agent, command: string): Settings {
  const events = { ...eventsIn(unwired(settings)) };
  for (const { event, matcher, more } of WIRES[agent]) {
    const hook = {
      type: 'command',
      command: command + MARK,
      timeout: TIMEOUT_SECONDS,
      ...(!command.includes(' --shadow') && more),
    };
    events[event] = [...(events[event] ?? []), { ...(matcher && { matcher }), hooks: [hook] }];
  }
  return { ...settings, hooks: events };
}
