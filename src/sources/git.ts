import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { commitAt, type Git, gitCall, gitIn, holds } from '../git.ts';
import { splitLines } from '../logs/read/decode.ts';
import { safeText } from '../logs/read/redact.ts';
import type { Commits } from './commits.ts';

export const MAX_COMMITS = 300;
export const MAX_LINES_PER_FILE = 2000;
export const MAX_LINE_CHARS = 300;
const COMMIT_MARK = '\x01';

export interface FileChange {
  path: string;
  added: string[];
  removed: string[];
  /** With the lines around each change. Only a provider gives it, as a checkout can be asked again. */
  patch?: string;
}

export interface Commit {
  hash: string;
  subject: string;
  files: FileChange[];
  /** Its files were not fetched, to save calls. */
  unread?: boolean;
}

/** Commits come from logs and manifests, so nothing else may reach git's command line in their place. */
export const isHash = (text: string): boolean => /^[0-9a-f]{4,64}$/.test(text);

async function parseLog(lines: AsyncIterable<string[]>): Promise<Commit[]> {
  const commits: Commit[] = [];
  let file: FileChange | undefined;
  let inHunk = false;
  for await (const batch of lines) {
    for (const line of batch) {
      if (line.startsWith(COMMIT_MARK)) {
        const space = line.indexOf(' ');
        commits.push({ hash: line.slice(1, space), subject: safeText(line.slice(space + 1)), files: [] });
        inHunk = false;
      } else if (line.startsWith('diff --git ')) {
        file = { path: safeText(/ "?b\/(.*?)"?$/s.exec(line)?.[1] ?? ''), added: [], removed: [] };
        commits.at(-1)?.files.push(file);
        inHunk = false;
      } else if (line.startsWith('@@')) inHunk = true;
      else if (inHunk && /^[+-]/.test(line)) {
        const side = line.startsWith('+') ? file?.added : file?.removed;
        if (side && side.length < MAX_LINES_PER_FILE) side.push(line.slice(1, MAX_LINE_CHARS));
      }
    }
  }
  return commits;
}

/** Reads a git repository's history, and never changes it. */
export class Checkout implements Commits {
  readonly root: string;
  readonly #git: Git;

  private constructor(root: string) {
    this.root = root;
    this.#git = gitIn(root);
  }

  /** Gives nothing if the folder is not in a git repository, or git is not installed. */
  static async open(folder: string): Promise<Checkout | undefined> {
    const git = gitIn(folder);
    const root =
      (await git.maybe('rev-parse', '--show-toplevel')) ?? (await git.maybe('rev-parse', '--absolute-git-dir'));
    return root ? new Checkout(root) : undefined;
  }

  async defaultBranch(): Promise<string | undefined> {
    return (await this.#git.maybe('symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD'))?.replace(
      'refs/remotes/origin/',
      '',
    );
  }

  /** Nothing, on a detached head. */
  currentBranch(): Promise<string | undefined> {
    return this.#git.maybe('symbolic-ref', '--quiet', '--short', 'HEAD');
  }

  /** Their URLs. In a fork, pull requests and CI are at `upstream`, so that comes first, and then `origin`. */
  async remotes(): Promise<string[]> {
    const listed = [...((await this.#git.maybe('remote', '--verbose')) ?? '').matchAll(/^(\S+)\t(.+) \(fetch\)/gm)];
    const rank = ([, name = '']: RegExpMatchArray): number => -['origin', 'upstream'].indexOf(name);
    return listed.sort((a, b) => rank(a) - rank(b)).map(([, , url = '']) => url);
  }

  /** The full hash of a commit that a person named, by hash, branch or tag. */
  resolve(name: string): Promise<string | undefined> {
    return commitAt(this.#git, name);
  }

  async has(commit: string): Promise<boolean> {
    return isHash(commit) && (await this.resolve(commit)) !== undefined;
  }

  async describe(commit: string): Promise<{ hash: string; time: number; subject: string } | undefined> {
    const hash = isHash(commit) && (await this.resolve(commit));
    if (!hash) return undefined;
    const [seconds, subject = ''] =
      (await this.#git.maybe('log', '-1', '--no-show-signature', '--format=%ct%n%s', hash, '--'))?.split('\n') ?? [];
    return { hash, time: Number(seconds) * 1000, subject: safeText(subject) };
  }

  /** Whether `commit` holds `ancestor`. Nothing, if either is not here. */
  async holds(commit: string, ancestor: string): Promise<boolean | undefined> {
    if (!(await this.has(commit)) || !(await this.has(ancestor))) return undefined;
    return holds(this.#git, commit, ancestor);
  }

  /** The commits that `to` has and `from` lacks, newest first. Nothing, if either is not here. */
  async between(from: string, to: string): Promise<Commit[] | undefined> {
    if (!isHash(from) || !isHash(to)) return undefined;
    const shape = [
      '--no-color',
      '--no-ext-diff',
      '--no-textconv',
      '--no-renames',
      '--no-show-signature',
      '--src-prefix=a/',
      '--dst-prefix=b/',
    ];
    const range = ['--no-merges', `--max-count=${MAX_COMMITS}`, `${from}..${to}`, '--'];
    const { words, env } = gitCall(this.root, ['log', '-p', '-U0', '--format=%x01%H %s', ...shape, ...range]);
    const git = spawn('git', words, { env, stdio: ['ignore', 'pipe', 'ignore'] });
    const [commits, [status]] = await Promise.all([parseLog(splitLines(git.stdout)), once(git, 'close')]);
    return status === 0 ? commits : undefined;
  }
}
