import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import type { Commit } from './history.ts';

/** Writes the history as a git repository with main checked out. Returns each commit's hash, in order. */
export function writeRepository(folder: string, history: readonly Commit[]): string[] {
  mkdirSync(folder, { recursive: true });
  git(folder, ['init', '--quiet', '--template=', '--object-format=sha1', '--initial-branch=main']);
  const hashes = git(folder, ['fast-import', '--quiet', '--force'], history.map(importCommands).join(''));
  git(folder, ['reset', '--quiet', '--hard', 'main']);
  return hashes.trim().split('\n');
}

function importCommands(commit: Commit, position: number): string {
  const mark = (of: number): string => `:${of + 1}`;
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  return [
    `commit refs/heads/${commit.branch}`,
    `mark ${mark(position)}`,
    `committer Example <ci@example.com> ${commit.time / 1000} +0000`,
    data(`${commit.message}\n`),
    ...commit.parents.map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${mark(parent)}`),
    ...Object.entries(commit.files).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`),
    '',
    `get-mark ${mark(position)}\n`,
  ].join('\n');
}

function git(folder: string, args: readonly string[], input = ''): string {
  // The user's settings could change the hashes, and a GIT_DIR set by a hook would aim the reset at their repository.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  try {
    return execFileSync('git', args, { cwd: folder, env, input, encoding: 'utf8', stdio: 'pipe' });
  } catch (cause) {
    const why = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`Could not write the example's repository (it needs git 2.29 or later): ${why}`, { cause });
  }
}
