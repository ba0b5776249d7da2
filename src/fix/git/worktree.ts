import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Places } from '../running/environment.ts';
import { type Git, gitIn, listOf } from './git.ts';

const SUBMODULE = '160000';

/**
 * A second checkout of the user's repository, in a temporary folder. Its index holds the change under trial, so what
 * commands leave lying about is no part of it.
 */
export class Worktree {
  readonly places: Places;
  readonly git: Git;
  readonly #scratch: string;
  readonly #repository: Git;

  private constructor(repository: Git, scratch: string, places: Places, gitDir: string) {
    this.#repository = repository;
    this.#scratch = scratch;
    this.places = places;
    // Named outright, so that nothing written in the worktree can lead git to other settings.
    this.git = gitIn(places.worktree, [`--git-dir=${gitDir}`, `--work-tree=${places.worktree}`]);
  }

  static async add(checkout: string, commit: string): Promise<Worktree> {
    const repository = gitIn(checkout);
    const scratch = await realpath(await mkdtemp(join(tmpdir(), 'culprit-fix-')));
    const places = {
      worktree: join(scratch, 'work', basename(checkout)),
      home: join(scratch, 'home'),
      temp: join(scratch, 'tmp'),
    };
    try {
      await Promise.all([mkdir(places.home), mkdir(places.temp)]);
      await repository('worktree', 'add', '--quiet', '--detach', places.worktree, commit);
      return new Worktree(repository, scratch, places, await gitIn(places.worktree)('rev-parse', '--absolute-git-dir'));
    } catch (error) {
      await rm(scratch, { recursive: true, force: true });
      throw error;
    }
  }

  /** Git runs outside the sandbox, and obeys the settings of any repository that it finds at these. */
  async gitPlaces(): Promise<string[]> {
    const submodules = listOf(await this.git('ls-files', '--stage', '-z')).filter((entry) =>
      entry.startsWith(SUBMODULE),
    );
    return ['.git', ...submodules.map((entry) => entry.slice(entry.indexOf('\t') + 1))].map((path) =>
      join(this.places.worktree, path),
    );
  }

  /** Makes the index and the tracked files those of a commit or a tree. */
  async show(tree: string): Promise<void> {
    await this.git('read-tree', '--reset', '-u', tree);
  }

  /** The tree of the change so far. */
  staged(): Promise<string> {
    return this.git('write-tree');
  }

  /** Takes what `work` does to tracked files into the change. */
  async capture<T>(work: () => Promise<T>): Promise<T> {
    await this.show(await this.staged());
    const result = await work();
    await this.git('add', '--update');
    return result;
  }

  async changedPaths(from: string, to: string): Promise<string[]> {
    return listOf(await this.git('diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to));
  }

  diff(from: string, to: string, ...more: string[]): Promise<string> {
    return this.git(
      'diff-tree',
      '-p',
      '--no-renames',
      '--no-ext-diff',
      '--no-textconv',
      '--no-color',
      from,
      to,
      ...more,
    );
  }

  /** Nothing, if the tree has no such file. */
  read(tree: string, path: string): Promise<string | undefined> {
    return this.git.maybe('cat-file', 'blob', `${tree}:${path}`);
  }

  /** The tree that is `tree`, but with these paths as they are in `source`. */
  async withPathsFrom(tree: string, source: string, paths: string[]): Promise<string> {
    await this.show(tree);
    await this.git('restore', '--staged', '--worktree', `--source=${source}`, '--', ...paths);
    return this.staged();
  }

  /** Removes all that was built and installed. Download caches stay, unless they can't be trusted either. */
  async clean({ withCaches }: { withCaches: boolean }): Promise<void> {
    const { home } = this.places;
    await this.git('clean', '-ffdxq');
    await rm(withCaches ? home : join(home, '.local'), { recursive: true, force: true });
    await mkdir(home, { recursive: true });
  }

  async remove(): Promise<void> {
    await rm(this.#scratch, { recursive: true, force: true }).catch(() => {});
    await this.#repository.maybe('worktree', 'remove', '--force', this.places.worktree);
  }
}
