import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { decisionsFolder } from '../../decide/folder.ts';
import { LogFiles } from '../../decide/log/log-files.ts';
import { workspaceAt } from '../../loop/check/workspace.ts';
import { HOOK_LIMITS, replyToOutput, replyToPrompt, replyToSubAgent } from '../../loop/hooks/assist.ts';
import { Session } from '../../loop/hooks/session.ts';
import { replyToStop } from '../../loop/hooks/stop.ts';
import type { Loop } from '../../loop/loop.ts';
import { loadConfig } from '../config.ts';
import { readJsonFile } from '../json-file.ts';
import type { HookCall, HookExtras } from './guard.ts';
import { openLoop, setupAt } from './open.ts';

const listener = { onNotice: (message: string): void => console.error(`culprit: ${message}`), onDownload(): void {} };

const loopFor = ({ dataFolder, event }: HookCall): Promise<Loop> =>
  openLoop(loadConfig({ data: dataFolder }), listener, event.cwd);

export const extras: HookExtras = {
  readJson: readJsonFile,
  async consult(call, command, session) {
    const loop = await loopFor(call);
    loop.remember(session.scratch());
    return loop.check(command, HOOK_LIMITS);
  },
  async assist(call) {
    const { agent, event } = call;
    const session = new Session(call.dataFolder, event.session);
    const workspace = workspaceAt(event.cwd, session.scratch());
    if (event.name === 'Stop') {
      session.forgetOldSessions();
      return replyToStop(event, workspace, (await setupAt(event.cwd)).test);
    }
    if (event.name === 'UserPromptSubmit')
      return existsSync(join(workspace.root, '.git')) ? replyToPrompt(event, await loopFor(call)) : undefined;
    if (agent !== 'claude') return undefined;
    if (event.name === 'PostToolUse' && event.tool === 'Bash') return replyToOutput(event, workspace, session.folder);
    const isSubAgent = event.name === 'PreToolUse' && /^(?:Agent|Task)$/.test(event.tool);
    return isSubAgent ? replyToSubAgent(event, await loopFor(call)) : undefined;
  },
};

export interface HookAction {
  time: string;
  agent: string;
  mode: 'live' | 'shadow';
  action: string;
  about: string;
  why: string;
}

/** The latest things that the hook did, or would have done in shadow mode. Oldest first. */
export async function hookActions(dataFolder: string, count: number): Promise<HookAction[]> {
  const actions: HookAction[] = [];
  for await (const entries of new LogFiles(decisionsFolder(dataFolder)).read(['decision'], 'hook')) {
    for (const { time, answer, state } of entries)
      actions.push({ time, action: answer, ...(state as object) } as HookAction);
    actions.splice(0, actions.length - count);
  }
  return actions;
}
