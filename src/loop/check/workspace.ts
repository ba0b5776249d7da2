import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { gitCall } from '../../git.ts';

const MAX_SCRIPT_BYTES = 2 ** 17;
const GIT_TIMEOUT_MS = 3000;

/** What the agent has done to files so far, by absolute path. */
export interface Scratch {
  created: readonly string[];
  /** Where it moved files of value to. */
  filled: readonly string[];
}

/** All that the rules may know of the machine. They only look. */
export interface Workspace extends Scratch {
  cwd: string;
  root: string;
  home: string;
  /** More names of build output. */
  disposable: readonly string[];
  exists(path: string): boolean;
  isFolder(path: string): boolean;
  realPath(path: string): string;
  isTracked(path: string): boolean;
  read(path: string): string | undefined;
}

/** Follows links as far as the path exists. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** The checkout that holds a folder, or else the folder itself. */
export function projectRoot(folder: string): string {
  for (let at = folder; ; at = dirname(at)) {
    if (existsSync(join(at, '.git'))) return at;
    if (dirname(at) === at) return folder;
  }
}

function isTracked(root: string, path: string): boolean {
  if (!existsSync(join(root, '.git')) || !(path.includes('*') || existsSync(path))) return false;
  // Loaded here, since most commands never need it and the hook's start-up would pay for it.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const specs = [path, `${path}/**`].map((spec) => `:(glob)${spec.slice(root.length + 1)}`);
  const { words, env } = gitCall(root, ['--no-literal-pathspecs', 'ls-files', '--', ...specs]);
  const { status, stdout } = spawnSync('git', words, { env, timeout: GIT_TIMEOUT_MS });
  return status !== 0 || stdout.length > 0;
}

const isFolder = (path: string): boolean => existsSync(`${path}/.`);

function read(path: string): string | undefined {
  const stats = existsSync(path) ? statSync(path) : undefined;
  const bytes = stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(path) : undefined;
  return bytes?.includes(0) ? undefined : bytes?.toString();
}

export function workspaceAt(folder: string, more: Partial<Scratch & Pick<Workspace, 'disposable'>> = {}): Workspace {
  const cwd = realPath(resolve(folder));
  const root = projectRoot(cwd);
  const { created = [], filled = [], disposable = [] } = more;
  const machine = { exists: existsSync, isFolder, realPath, read, isTracked: (path: string) => isTracked(root, path) };
  return { cwd, root, home: realPath(homedir()), created, filled, disposable, ...machine };
}
