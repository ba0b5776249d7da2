import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadConfig } from '../../app/config.ts';
import { extras, hookActions } from '../../app/loop/hook-extras.ts';
import { installHooks, removeHooks } from '../../app/loop/install.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { Agent } from '../../loop/hooks/protocol.ts';
import type { GlobalFlags } from '../flags.ts';
import { runHook } from '../hook.ts';
import { printJson, printLines, reportProblem, tell } from '../output.ts';
import { truncate, WIDTH } from '../render/layout.ts';
import { bold, dim, minute } from '../render/style.ts';
import { hang } from '../render/wrap.ts';
import { suggester } from '../suggest.ts';

interface Flags extends GlobalFlags {
  shadow?: boolean;
  project?: boolean;
}

export const answer = (agent: Agent, flags: Flags): Promise<void> => runHook(agent, flags, async () => ({ extras }));

export async function install(agent: Agent, flags: Flags): Promise<void> {
  const options = [...(flags.shadow ? ['--shadow'] : []), ...(flags.data ? ['--data', resolve(flags.data)] : [])];
  // A project may put another Node first on the PATH.
  const argv = [process.execPath, realpathSync(process.argv[1] as string), 'hook', agent, ...options];
  const installed = await installHooks(agent, argv, flags.project ?? false);
  const what = `${installed.changed ? 'Installed' : 'Already installed'}${flags.shadow ? ', in shadow mode,' : ''} in ${installed.file}`;
  await (flags.json ? printJson([installed]) : printLines([what]));
  tell(
    agent === 'codex'
      ? 'Codex skips them until you trust them: start it and type /hooks.'
      : 'They take effect in your next session.',
  );
  if (installed.warning) tell(installed.warning);
  tell(`To see what they ${flags.shadow ? 'would do' : 'do'}: ${suggester(flags)('hook', 'log')}`);
}

export async function remove(agents: readonly Agent[], flags: Flags): Promise<void> {
  for (const agent of agents) {
    const removed = await removeHooks(agent, flags.project ?? false).catch((error: Error) =>
      reportProblem(error.message),
    );
    if (!removed) continue;
    await (flags.json
      ? printJson([removed])
      : printLines([`${removed.changed ? 'Removed from' : 'Not installed in'} ${removed.file}`]));
    if (removed.warning) tell(removed.warning);
  }
}

export async function log(flags: GlobalFlags & { last: number }): Promise<void> {
  const actions = await hookActions(loadConfig(flags).dataFolder, flags.last);
  if (flags.json) return printJson(actions);
  if (actions.length === 0) tell('The hooks have had nothing to say yet.');
  await printLines(
    actions.flatMap(({ time, agent, mode, action, about, why }) => [
      `${dim(`${minute(time)} ${agent}`)} ${bold(mode === 'shadow' ? `would ${action}` : action)}`,
      `  ${truncate(safeText(about).replace(/\s+/g, ' '), WIDTH - 2)}`,
      ...hang('  ', dim(safeText(why))),
    ]),
  );
}
