import { spawn } from 'node:child_process';
import type { TestRun } from './judge.ts';

/** Runners sum up at the end, so of a longer output the start is let go. */
const KEPT_CHARS = 2 ** 23;
/** How long a process that the command left behind may hold its output open. */
const LINGER_MS = 1000;

export interface RunOptions {
  cwd: string;
  /** By default, this process's. */
  env?: Record<string, string> | undefined;
  signal?: AbortSignal | undefined;
  onOutput?: ((text: string) => void) | undefined;
}

/** Runs a shell command now. On `signal`, it and all that it started are killed. */
export function runCommand(command: string, { cwd, env, signal, onOutput }: RunOptions): Promise<TestRun> {
  signal?.throwIfAborted();
  const child = spawn('bash', ['-c', command], { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const streams = [child.stdout, child.stderr];
  const stop = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  };
  let output = '';
  for (const stream of streams) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output.length > 2 * KEPT_CHARS ? output.slice(-KEPT_CHARS) : output) + text;
      onOutput?.(text);
    });
  }
  signal?.addEventListener('abort', stop);
  return new Promise<TestRun>((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', () => setTimeout(() => streams.map((stream) => stream.destroy()), LINGER_MS).unref());
    child.on('close', (exitCode) => resolve({ command, output, exitCode }));
  }).finally(() => signal?.removeEventListener('abort', stop));
}
