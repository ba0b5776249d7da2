import type { Verdict } from '../check/effects.ts';
import type { Ruling } from '../check/ruling.ts';
import { isRecord, text } from '../values.ts';

export const AGENTS = ['claude', 'codex'] as const;
export type Agent = (typeof AGENTS)[number];

/** What both agents send. Fields that aren't read are left out. */
export interface HookEvent {
  name: string;
  cwd: string;
  session: string;
  tool: string;
  input: Record<string, unknown>;
  fields: Record<string, unknown>;
}

/** What a hook has to say: in a word and a sentence for the log, and as the agent wants it. */
export interface Reply {
  action: string;
  about: string;
  why: string;
  output: object;
}

export function parseEvent(json: string): HookEvent {
  let fields: unknown;
  try {
    fields = JSON.parse(json.trim());
  } catch {
    // The parser's message would quote the input, secrets and all.
  }
  if (!isRecord(fields) || !text(fields.hook_event_name))
    throw new TypeError('standard input is not a hook event in JSON');
  const [name, session, tool] = [text(fields.hook_event_name), text(fields.session_id), text(fields.tool_name)];
  return {
    name,
    session,
    tool,
    cwd: text(fields.cwd) || process.cwd(),
    input: isRecord(fields.tool_input) ? fields.tool_input : {},
    fields,
  };
}

export function commandOf({ input }: HookEvent): string {
  if (typeof input.command !== 'string') throw new TypeError('the event holds no command');
  return input.command;
}

export const eventOutput = (hookEventName: string, fields: object): object => ({
  hookSpecificOutput: { hookEventName, ...fields },
});

/** Codex runs a command that a hook asks about, so there a question has to be a refusal. */
function permission(agent: Agent, verdict: Verdict, about: string, why: string): Reply {
  const mustRefuse = agent === 'codex' && verdict === 'ask';
  const advice = mustRefuse ? " That needs a person's consent. Don't work around it: ask the user to run it." : '';
  const fields = {
    permissionDecision: mustRefuse ? 'deny' : verdict,
    permissionDecisionReason: `Culprit: ${why}${advice}`,
  };
  return { action: fields.permissionDecision, about, why, output: eventOutput('PreToolUse', fields) };
}

/** Says nothing of what is allowed or merely unknown, so that the agent's own permissions apply. */
export function replyToCommand(agent: Agent, command: string, ruling: Ruling, grant: boolean): Reply | undefined {
  const { verdict, why, isMerelyUnknown, isTransparent } = ruling;
  const isGranted = grant && isTransparent && agent === 'claude';
  return isMerelyUnknown || (verdict === 'allow' && !isGranted) ? undefined : permission(agent, verdict, command, why);
}

export const replyToFailure = (agent: Agent, cause: string): Reply =>
  permission(agent, 'ask', '', `the command could not be checked (${cause}).`);
