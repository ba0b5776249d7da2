import pMap from 'p-map';
import { safeText } from '../../logs/read/redact.ts';
import type { Commits } from '../commits.ts';
import { type Commit, type FileChange, isHash, MAX_COMMITS, MAX_LINE_CHARS, MAX_LINES_PER_FILE } from '../git.ts';
import { Lookups } from './cache.ts';
import { cleanName } from './fields.ts';
import { ignoring } from './provider.ts';

/** A commit's files cost a call, so only the latest of a range are read. */
export const MAX_READ_COMMITS = 30;
const MAX_PATCH_CHARS = 100_000;
/** A branch moves, and a commit that is missing may be pushed. */
const LIFE_MS = 10 * 60_000;

export interface CommitHead {
  hash: string;
  time: number;
  subject: string;
  isMerge: boolean;
}

export const subjectOf = (message: string): string => cleanName(message.split('\n', 1)[0] ?? '');

/** A provider's calls. Each throws `gone` for a commit that it lacks. */
export interface CommitCalls {
  head(name: string): Promise<CommitHead>;
  holds(commit: string, ancestor: string): Promise<boolean>;
  /** Oldest first. */
  range(from: string, to: string): Promise<CommitHead[]>;
  patches(hash: string): Promise<{ path: string; patch: string }[]>;
}

function changeOf({ path, patch }: { path: string; patch: string }): FileChange {
  const kept = patch.slice(0, MAX_PATCH_CHARS);
  const lines = kept.slice(Math.max(0, kept.search(/^@@/m))).split('\n');
  const side = (sign: string): string[] =>
    lines
      .filter((line) => line.startsWith(sign))
      .slice(0, MAX_LINES_PER_FILE)
      .map((line) => line.slice(1, MAX_LINE_CHARS));
  return { path: safeText(path), added: side('+'), removed: side('-'), patch: kept };
}

/** History through a provider's API. Its methods throw `ProviderError` if the provider can't say. */
export class RemoteCommits implements Commits {
  readonly #calls: CommitCalls;
  readonly #heads = new Lookups<CommitHead | undefined>(1000, LIFE_MS);
  readonly #holds = new Lookups<boolean | undefined>(1000, LIFE_MS);
  readonly #ranges = new Lookups<CommitHead[] | undefined>(50, LIFE_MS);
  readonly #files = new Lookups<FileChange[] | undefined>(4 * MAX_READ_COMMITS);

  constructor(calls: CommitCalls) {
    this.#calls = calls;
  }

  async resolve(name: string): Promise<string | undefined> {
    return (await this.#head(name))?.hash;
  }

  async has(commit: string): Promise<boolean> {
    return (await this.describe(commit)) !== undefined;
  }

  async describe(commit: string): ReturnType<Commits['describe']> {
    const head = isHash(commit) ? await this.#head(commit) : undefined;
    return head && { hash: head.hash, time: head.time, subject: head.subject };
  }

  async holds(commit: string, ancestor: string): Promise<boolean | undefined> {
    if (!isHash(commit) || !isHash(ancestor)) return undefined;
    return this.#holds.load(`${commit} ${ancestor}`, () => this.#calls.holds(commit, ancestor).catch(ignoring('gone')));
  }

  async between(from: string, to: string): Promise<Commit[] | undefined> {
    if (!isHash(from) || !isHash(to)) return undefined;
    const range = await this.#ranges.load(`${from} ${to}`, () => this.#calls.range(from, to).catch(ignoring('gone')));
    if (!range) return undefined;
    const latest = range
      .filter(({ isMerge }) => !isMerge)
      .reverse()
      .slice(0, MAX_COMMITS);
    const read = async ({ hash, subject }: CommitHead, index: number): Promise<Commit> => {
      const files = index < MAX_READ_COMMITS ? await this.#filesOf(hash) : undefined;
      return files ? { hash, subject, files } : { hash, subject, files: [], unread: true };
    };
    return pMap(latest, read, { concurrency: 6 });
  }

  async #head(name: string): Promise<CommitHead | undefined> {
    // Git allows no such name, and dots alone would change a URL's path.
    if (/^\.?$|\.\./.test(name) || !name.isWellFormed()) return undefined;
    if (!isHash(name)) this.#heads.delete(name);
    return this.#heads.load(name, () => this.#calls.head(name).catch(ignoring('gone')));
  }

  #filesOf(hash: string): Promise<FileChange[] | undefined> {
    return this.#files.load(hash, async () => (await this.#calls.patches(hash).catch(ignoring('gone')))?.map(changeOf));
  }
}
