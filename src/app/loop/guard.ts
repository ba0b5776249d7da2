import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { decisionsFolder } from '../../decide/folder.ts';
import { type Ruling, ruleOn } from '../../loop/check/ruling.ts';
import { realPath, workspaceAt } from '../../loop/check/workspace.ts';
import { type Agent, commandOf, type HookEvent, type Reply, replyToCommand } from '../../loop/hooks/protocol.ts';
import { Session } from '../../loop/hooks/session.ts';
import { logRuling } from '../../loop/journal.ts';
import { text } from '../../loop/values.ts';
import { loadSetup, type ReadJson } from './setup.ts';

export interface HookCall {
  agent: Agent;
  event: HookEvent;
  dataFolder: string;
  shadow: boolean;
}

/** What the hook needs only now and then, and so loads only then. */
export interface HookExtras {
  readJson: ReadJson;
  consult(call: HookCall, command: string, session: Session): Promise<Ruling>;
  assist(call: HookCall): Promise<Reply | undefined>;
}

/** A shorter output is not worth a look. */
const LONG_OUTPUT_CHARS = 4000;

/** A full disk must not stop the agent from cleaning it up. */
function takeNote(write: () => void): void {
  try {
    write();
  } catch (error) {
    console.error(`culprit: the hook could not write to its data folder: ${(error as Error).message}`);
  }
}

async function guard(call: HookCall, session: Session, extras: HookExtras): Promise<Reply | undefined> {
  const { agent, event, dataFolder } = call;
  const [command, workspace] = [commandOf(event), workspaceAt(event.cwd, session.scratch())];
  const { policy, mayHaveModels } = await loadSetup(workspace.root, extras.readJson);
  const ruled = ruleOn(command, workspace, policy);
  const ruling = ruled.isMerelyUnknown && mayHaveModels ? await extras.consult(call, command, session) : ruled;
  const reply = replyToCommand(agent, command, ruling, policy.grant);
  takeNote(() => {
    if (ruling.verdict !== 'deny') session.remember(ruling.scratch);
    if (!reply && ruling === ruled)
      logRuling(decisionsFolder(dataFolder), 'check', { command, why: ruling.why }, ruling.verdict);
  });
  return reply;
}

function noteNewFiles({ cwd, input }: HookEvent, session: Session): void {
  const added = Array.from(text(input.command).matchAll(/^\*\*\* Add File: (.+)/gm), ([, path = '']) => path.trim());
  const paths = [text(input.file_path), ...added].map((path) => realPath(resolve(cwd, path)));
  // The tools make the folders above a file too.
  const missing = (path: string): string[] => (existsSync(path) ? [] : [path, ...missing(dirname(path))]);
  takeNote(() => session.remember({ created: paths.flatMap(missing), filled: [] }));
}

export const isGuarded = ({ name, tool }: HookEvent): boolean => name === 'PreToolUse' && (tool === 'Bash' || !tool);

async function decide(call: HookCall, extras: HookExtras): Promise<Reply | undefined> {
  const { event } = call;
  const session = new Session(call.dataFolder, event.session);
  if (isGuarded(event)) return guard(call, session, extras);
  if (event.name === 'PreToolUse' && /^(?:Write|apply_patch)$/.test(event.tool))
    return void noteNewFiles(event, session);
  if (event.name === 'PostToolUse' && JSON.stringify(event.fields.tool_response ?? '').length < LONG_OUTPUT_CHARS)
    return undefined;
  return extras.assist(call);
}

/** What to print for an event, if anything. In shadow mode that is only logged. */
export async function answerHook(call: HookCall, extras: HookExtras): Promise<object | undefined> {
  const reply = await decide(call, extras);
  if (!reply) return undefined;
  const { action, about, why, output } = reply;
  const state = { agent: call.agent, mode: call.shadow ? 'shadow' : 'live', about, why };
  takeNote(() => logRuling(decisionsFolder(call.dataFolder), 'hook', state, action));
  return call.shadow ? undefined : output;
}
