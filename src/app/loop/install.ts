import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { projectRoot, realPath } from '../../loop/check/workspace.ts';
import type { Agent } from '../../loop/hooks/protocol.ts';
import { unwired, wired } from '../../loop/hooks/wiring.ts';
import { shellLine } from '../../loop/shell/words.ts';
import { isRecord } from '../../loop/values.ts';
import { readJsonFile } from '../json-file.ts';

export interface Installed {
  agent: Agent;
  file: string;
  changed: boolean;
}

export const homeOf = (agent: Agent): string =>
  resolve(process.env[agent === 'claude' ? 'CLAUDE_CONFIG_DIR' : 'CODEX_HOME'] || join(homedir(), `.${agent}`));

/** The command holds this machine's paths, so in a project it goes to Claude Code's private file. */
function settingsFile(agent: Agent, inProject: boolean): string {
  const folder = inProject ? join(projectRoot(process.cwd()), `.${agent}`) : homeOf(agent);
  return join(folder, agent === 'codex' ? 'hooks.json' : inProject ? 'settings.local.json' : 'settings.json');
}

/** Replaces the file in one step, and keeps its indentation, its mode and any link to it. One that can't be read is left alone. */
async function edit(file: string, change: (settings: Record<string, unknown>) => object): Promise<boolean> {
  const earlier = existsSync(file) ? await readFile(file, 'utf8') : '';
  const interpret = (settings: unknown): object | undefined => {
    if (!isRecord(settings)) throw new TypeError('not a JSON object');
    const changed = change(settings);
    return isDeepStrictEqual(changed, settings) ? undefined : changed;
  };
  const settings = earlier.trim() ? await readJsonFile(file, interpret) : interpret({});
  if (!settings) return false;
  const real = realPath(file);
  const draft = `${real}.${process.pid}.tmp`;
  const json = `${JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(earlier)?.[0] ?? 2)}\n`;
  await mkdir(dirname(real), { recursive: true });
  await writeFile(draft, earlier.includes('\r\n') ? json.replaceAll('\n', '\r\n') : json, {
    mode: existsSync(real) ? (await stat(real)).mode : 0o600,
  });
  await rename(draft, real);
  return true;
}

/** `argv` starts the hook. */
export async function installHooks(agent: Agent, argv: string[], inProject: boolean): Promise<Installed> {
  const file = settingsFile(agent, inProject);
  return { agent, file, changed: await edit(file, (settings) => wired(settings, agent, shellLine(argv))) };
}

export async function removeHooks(agent: Agent, inProject: boolean): Promise<Installed> {
  const file = settingsFile(agent, inProject);
  return { agent, file, changed: await edit(file, unwired) };
}
