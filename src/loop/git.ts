import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const MAX_BYTES = 2 ** 28;

/** Runs a git command that only reads. A checkout's own settings can't make it start a monitor. */
export async function readGit(folder: string, ...args: string[]): Promise<string> {
  const settings = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false'];
  return (await promisify(execFile)('git', [...settings, ...args], { cwd: folder, maxBuffer: MAX_BYTES })).stdout;
}
