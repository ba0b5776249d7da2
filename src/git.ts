import type { ExecFileException } from 'node:child_process';

const MAX_BYTES = 2 ** 29;
/** No hook or monitor of the checkout's runs, and nothing is learnt or tidied in it. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);
/** Inside one of the user's hooks, these would aim every command at their checkout. */
const AIMED = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

export interface GitFailure extends Pick<ExecFileException, 'code' | 'killed' | 'message'> {
  command: string;
  stdout: string;
  stderr: string;
}

export interface GitOptions {
  /** Git's own options, which go before each command. */
  lead?: string[];
  env?: Record<string, string>;
  maxBuffer?: number;
  timeout?: number;
  /** Gives the output to go on with, or throws. */
  onFailure?(failure: GitFailure): string;
}

export interface Git {
  /** Its output without the last newline. */
  (...args: string[]): Promise<string>;
  /** Nothing, if it fails. */
  maybe(...args: string[]): Promise<string | undefined>;
  bytes(args: string[], input?: Buffer | string): Promise<Buffer>;
}

/** What to start git with, for the few callers that stream its output or wait for it. */
export function gitCall(folder: string, args: string[]): { words: string[]; env: NodeJS.ProcessEnv } {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !AIMED.test(name)));
  return { words: ['-C', folder, '--literal-pathspecs', '--no-optional-locks', ...SETTINGS, ...args], env };
}

export function whatFailed({ command, stderr, message }: GitFailure): string {
  return `git ${command} failed: ${stderr.trim().split('\n').slice(0, 4).join(' ') || message}`;
}

function throwFailure(failure: GitFailure): never {
  throw new Error(whatFailed(failure));
}

export function gitIn(folder: string, { lead = [], onFailure = throwFailure, ...more }: GitOptions = {}): Git {
  const run = (args: string[], input: Buffer | string): Promise<Buffer | GitFailure> =>
    new Promise((resolve) => {
      const failed = { command: args[0] ?? '', stdout: '', stderr: '' };
      if (args.join().includes('\0')) return resolve({ ...failed, message: 'no name can hold a NUL' });
      const { words, env } = gitCall(folder, [...lead, ...args]);
      const options = { maxBuffer: MAX_BYTES, ...more, env: { ...env, ...more.env }, encoding: 'buffer' } as const;
      // Loaded here, since the hook's start-up would pay for it.
      const child = process
        .getBuiltinModule('node:child_process')
        .execFile('git', words, options, (error, out, said) => {
          if (!error) return resolve(out);
          const { code, killed, message } = error;
          resolve({ ...failed, code, killed, message, stdout: String(out), stderr: String(said) });
        });
      child.stdin?.on('error', () => {}).end(input);
    });
  const bytes: Git['bytes'] = async (args, input = '') => {
    const result = await run(args, input);
    return Buffer.isBuffer(result) ? result : Buffer.from(onFailure(result));
  };
  const text = async (...args: string[]): Promise<string> => String(await bytes(args)).replace(/\n$/, '');
  return Object.assign(text, { bytes, maybe: (...args: string[]) => text(...args).catch(() => undefined) });
}

/** The names in output that `-z` shaped. */
export const listOf = (text: string): string[] => text.split('\0').filter(Boolean);

/** The full hash of a commit that is named by hash, branch or tag. */
export const commitAt = (git: Git, name: string): Promise<string | undefined> =>
  git.maybe('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);

export const holds = async (git: Git, commit: string, ancestor: string): Promise<boolean> =>
  (await git.maybe('merge-base', '--is-ancestor', ancestor, commit)) !== undefined;
