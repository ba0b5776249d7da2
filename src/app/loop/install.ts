import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { chmod, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { projectRoot, realPath } from '../../loop/check/workspace.ts';
import type { Agent } from '../../loop/hooks/protocol.ts';
import { commandIn, unwired, wired } from '../../loop/hooks/wiring.ts';
import { argvOfLine, shellLine } from '../../loop/shell/words.ts';
import { isRecord, record } from '../../loop/values.ts';
import { asBadInput } from '../../sources/problem.ts';
import { Refusal } from '../errors.ts';
import { readJsonFile } from '../json-file.ts';

export interface Installed {
  agent: Agent;
  file: string;
  changed: boolean;
  /** Why the outcome may not be what it seems. */
  warning?: string | undefined;
}

export const homeOf = (agent: Agent): string =>
  resolve(process.env[agent === 'claude' ? 'CLAUDE_CONFIG_DIR' : 'CODEX_HOME'] || join(homedir(), `.${agent}`));

/** The command holds this machine's paths, so in a project it goes to Claude Code's private file. */
function settingsFile(agent: Agent, inProject: boolean): string {
  const folder = inProject ? join(projectRoot(process.cwd()), `.${agent}`) : homeOf(agent);
  return join(folder, agent === 'codex' ? 'hooks.json' : inProject ? 'settings.local.json' : 'settings.json');
}

/** Also follows a link to a file that has yet to be made. */
function targetOf(file: string): string {
  const real = realPath(file);
  const isLink = lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPath(resolve(dirname(real), readlinkSync(real))) : real;
}

async function replace(file: string, content: string): Promise<void> {
  const real = targetOf(file);
  const draft = `${real}.${process.pid}.tmp`;
  await mkdir(dirname(real), { recursive: true });
  try {
    await writeFile(draft, content, { mode: 0o600 });
    if (existsSync(real)) await chmod(draft, (await stat(real)).mode);
    await rename(draft, real);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Nothing, for a file that is missing or can't be read. */
const peek = <T>(file: string, look: (settings: Record<string, unknown>) => T): Promise<T | undefined> =>
  readJsonFile(file, (settings) => look(record(settings))).catch(() => undefined);

/** Replaces the file in one step, and keeps its indentation, its mode and any link to it. One that can't be read is left alone. */
async function edit(file: string, change: (settings: Record<string, unknown>) => object): Promise<boolean> {
  const refuse = (error: unknown): never => {
    throw new Refusal(`${file}: ${asBadInput(error).message}`);
  };
  const earlier = existsSync(file) ? await readFile(file, 'utf8').catch(refuse) : '';
  const interpret = (settings: unknown): object | undefined => {
    if (!isRecord(settings)) throw new TypeError('not a JSON object');
    const changed = change(settings);
    return isDeepStrictEqual(changed, settings) ? undefined : changed;
  };
  const settings = earlier.trim() ? await readJsonFile(file, interpret) : interpret({});
  if (!settings) return false;
  const json = `${JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(earlier)?.[0] ?? 2)}\n`;
  await replace(file, earlier.includes('\r\n') ? json.replaceAll('\n', '\r\n') : json).catch(refuse);
  return true;
}

/** The user's hooks and the project's add up, so one set keeps acting when the other is removed or put in shadow mode. */
async function elsewhere(agent: Agent, inProject: boolean): Promise<string | undefined> {
  const other = settingsFile(agent, !inProject);
  const isThere = await peek(other, commandIn);
  if (!isThere || realPath(other) === realPath(settingsFile(agent, inProject))) return undefined;
  return `The hooks in ${other} are a separate set, and still run. "hook remove ${agent}${inProject ? '' : ' --project'}" takes them out.`;
}

/** The user's set and the project's, where they are installed. */
export async function installedHooks(agent: Agent): Promise<{ file: string; argv: string[]; inProject: boolean }[]> {
  const sets = [false, true].map(async (inProject) => {
    const file = settingsFile(agent, inProject);
    const command = inProject && file === settingsFile(agent, false) ? undefined : await peek(file, commandIn);
    return command ? [{ file, argv: argvOfLine(command), inProject }] : [];
  });
  return (await Promise.all(sets)).flat();
}

/** `argv` starts the hook. */
export async function installHooks(agent: Agent, argv: string[], inProject: boolean): Promise<Installed> {
  const file = settingsFile(agent, inProject);
  const changed = await edit(file, (settings) => wired(settings, agent, shellLine(argv)));
  const isOff = await peek(file, ({ disableAllHooks }) => disableAllHooks === true);
  const warning = isOff
    ? 'None of them will run while "disableAllHooks" is set in that file.'
    : await elsewhere(agent, inProject);
  return { agent, file, changed, warning };
}

export async function removeHooks(agent: Agent, inProject: boolean): Promise<Installed> {
  const file = settingsFile(agent, inProject);
  return { agent, file, changed: await edit(file, unwired), warning: await elsewhere(agent, inProject) };
}
