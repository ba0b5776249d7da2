import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { safeText } from '../../logs/read/redact.ts';
import { Stop } from '../case.ts';

const MAX_BYTES = 2 ** 29;
/** No hook runs, and nothing is learnt or tidied in the user's repository. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.quotePath=false',
  'rerere.enabled=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);
/** Inside one of the user's hooks, these would aim every command at their checkout. */
const AIMED = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

export interface Git {
  /** Its output without the last newline. Throws `Stop` if it fails. */
  (...args: string[]): Promise<string>;
  /** Nothing, if it fails. */
  maybe(...args: string[]): Promise<string | undefined>;
  bytes(args: string[], input?: Buffer | string): Promise<Buffer>;
}

export function gitIn(cwd: string, lead: string[] = []): Git {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !AIMED.test(name)));
  const bytes: Git['bytes'] = (args, input = '') =>
    new Promise((resolve, reject) => {
      const options = { cwd, env, maxBuffer: MAX_BYTES, encoding: 'buffer' } as const;
      const child = execFile(
        'git',
        ['--literal-pathspecs', ...SETTINGS, ...lead, ...args],
        options,
        (error, stdout, stderr) => {
          const said = String(stderr).trim().split('\n').slice(0, 4).join(' ') || error?.message;
          error ? reject(new Stop(safeText(`git ${args[0]} failed: ${said}`))) : resolve(stdout);
        },
      );
      child.stdin?.on('error', () => {}).end(input);
    });
  const text = async (...args: string[]): Promise<string> => String(await bytes(args)).replace(/\n$/, '');
  return Object.assign(text, { bytes, maybe: (...args: string[]) => text(...args).catch(() => undefined) });
}

export const listOf = (text: string): string[] => text.split('\0').filter(Boolean);

export const commitAt = (git: Git, name: string): Promise<string | undefined> =>
  git.maybe('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);

export const holds = async (git: Git, commit: string, ancestor: string): Promise<boolean> =>
  (await git.maybe('merge-base', '--is-ancestor', ancestor, commit)) !== undefined;

export const isShallow = async (git: Git): Promise<boolean> =>
  (await git('rev-parse', '--is-shallow-repository')) === 'true';
