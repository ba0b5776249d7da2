import { type GitFailure, gitIn } from '../git.ts';
import { BadInput } from '../logs/bad-input.ts';
import { REDACTED, safeText } from '../logs/read/redact.ts';
import type { Checkout } from './git.ts';

const MAX_BYTES = 4 * 2 ** 20;
const TIMEOUT_MS = 15_000;
const PLAIN_DIFF = ['--no-color', '--no-ext-diff', '--no-textconv'];
/** A search or a diff can show a line of a private key without the line that announces it. */
const KEY_LINE = /(?<![\w+/])(?=[\w+/]{0,63}[A-Z])[A-Za-z0-9+/]{64,76}={0,2}$/gm;

function textOf({ code, killed, stdout, stderr }: GitFailure): string {
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') return `${stdout}\n[cut here]`;
  if (code === 1 && !stderr) return '';
  // Git says whether a path that no commit has is on disk, and where the checkout is.
  const cause = /exists on disk|does not exist|no such path|outside repository/.test(stderr)
    ? 'that commit has no such path'
    : stderr.split('\n', 1)[0];
  throw new BadInput(safeText(killed ? 'git took too long' : cause || 'git could not do that'));
}

/**
 * Shows a repository's history and files as text, redacted. It reads commits and never the working folder, so nothing
 * ignored, untracked or behind a link can be reached. It throws `BadInput` for what git can't do.
 */
export class GitReader {
  readonly #checkout: Checkout;

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  async log({ from, to, path }: { from?: string | undefined; to: string; path?: string | undefined }): Promise<string> {
    const range = `${from ? `${await this.#hash(from)}..` : ''}${await this.#hash(to)}`;
    return this.#git(
      'log',
      '--no-show-signature',
      '--max-count=50',
      '--format=%h %cs %s',
      '--name-only',
      range,
      '--',
      ...(path ? [path] : []),
    );
  }

  async diff({
    from,
    to,
    path,
  }: {
    from?: string | undefined;
    to: string;
    path?: string | undefined;
  }): Promise<string> {
    const what = from
      ? ['diff', await this.#hash(from)]
      : ['show', '--no-show-signature', '--first-parent', '--format=%h %cs %s'];
    return this.#git(...what, await this.#hash(to), ...PLAIN_DIFF, '-U2', '--', ...(path ? [path] : []));
  }

  async blame({ at, path, from, to }: { at: string; path: string; from: number; to: number }): Promise<string> {
    return this.#git('blame', '--no-textconv', '-s', '-L', `${from},${to}`, await this.#hash(at), '--', path);
  }

  /** A file, or the names in a folder. */
  async read(at: string, path: string): Promise<string> {
    return this.#git('show', ...PLAIN_DIFF, `${await this.#hash(at)}:${path.replace(/^\.(?:\/|$)/, '')}`, '--');
  }

  async search({ at, text, path }: { at: string; text: string; path?: string | undefined }): Promise<string> {
    const hash = await this.#hash(at);
    const found = await this.#git(
      'grep',
      '--no-color',
      '--no-textconv',
      '-InF',
      '-e',
      text,
      hash,
      '--',
      ...(path ? [path] : []),
    );
    return found.replaceAll(`${hash}:`, '');
  }

  async #hash(name: string): Promise<string> {
    const hash = await this.#checkout.resolve(name);
    if (!hash) throw new BadInput(`the checkout has no commit "${name}"`);
    return hash;
  }

  async #git(...args: string[]): Promise<string> {
    const limits = { maxBuffer: MAX_BYTES, timeout: TIMEOUT_MS, env: { GIT_NO_LAZY_FETCH: '1' } };
    const text = await gitIn(this.#checkout.root, { ...limits, onFailure: textOf })(...args);
    return safeText(text).replace(KEY_LINE, REDACTED).trimEnd();
  }
}
