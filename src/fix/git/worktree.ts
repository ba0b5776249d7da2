import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { type Git, listOf } from '../../git.ts';
import type { Places } from '../running/environment.ts';
import { fixingGit } from './git.ts';
import { Submodules } from './submodules.ts';

const SCRATCH = /^worktree (.*\/culprit-fix-(\d+)-\w{6})\/work\/[^/]+$/;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

async function discard(repository: Git, scratch: string, worktree: string): Promise<void> {
  await rm(scratch, { recursive: true, force: true }).catch(() => {});
  await repository.maybe('worktree', 'remove', '--force', '--force', worktree);
}

/** Removes what runs that were killed have left behind. */
async function sweep(repository: Git, temp: string): Promise<void> {
  for (const line of (await repository('worktree', 'list', '--porcelain')).split('\n')) {
    const [, scratch, pid] = SCRATCH.exec(line) ?? [];
    if (scratch && dirname(scratch) === temp && !isRunning(Number(pid)))
      await discard(repository, scratch, line.slice('worktree '.length));
  }
}

/**
 * A second checkout of the user's repository, in a temporary folder. Its index holds the change under trial, so what
 * commands leave lying about is no part of it.
 */
export class Worktree {
  readonly places: Places;
  readonly git: Git;
  readonly submodules: Submodules;
  readonly #scratch: string;
  readonly #repository: Git;

  private constructor(checkout: string, scratch: string, places: Places, gitDir: string) {
    this.#repository = fixingGit(checkout);
    this.#scratch = scratch;
    this.places = places;
    // Named outright, so that nothing written in the worktree can lead git to other settings.
    this.git = fixingGit(places.worktree, [`--git-dir=${gitDir}`, `--work-tree=${places.worktree}`]);
    this.submodules = new Submodules(this.git, {
      checkout,
      worktree: places.worktree,
      store: join(scratch, 'modules'),
    });
  }

  static async add(checkout: string, commit: string): Promise<Worktree> {
    const repository = fixingGit(checkout);
    const temp = await realpath(tmpdir());
    await sweep(repository, temp);
    const scratch = await mkdtemp(join(temp, `culprit-fix-${process.pid}-`));
    const places = {
      worktree: join(scratch, 'work', basename(checkout)),
      home: join(scratch, 'home'),
      temp: join(scratch, 'tmp'),
    };
    try {
      await Promise.all([mkdir(places.home), mkdir(places.temp)]);
      await repository('worktree', 'add', '--quiet', '--detach', places.worktree, commit);
      const gitDir = await fixingGit(places.worktree)('rev-parse', '--absolute-git-dir');
      const worktree = new Worktree(checkout, scratch, places, gitDir);
      await worktree.submodules.open();
      return worktree;
    } catch (error) {
      await discard(repository, scratch, places.worktree);
      throw error;
    }
  }

  /** Git runs outside the sandbox, and obeys the settings of any repository that it finds at these. */
  get gitPlaces(): string[] {
    return ['.git', ...this.submodules.paths].map((path) => join(this.places.worktree, path));
  }

  /** Makes the index and the tracked files those of a commit or a tree. */
  async show(tree: string): Promise<void> {
    await this.git('read-tree', '--reset', '-u', tree);
    await this.submodules.show();
  }

  /** The tree of the change so far. */
  staged(): Promise<string> {
    return this.git('write-tree');
  }

  /** Takes what `work` does to tracked files into the change. */
  async capture<T>(work: () => Promise<T>): Promise<T> {
    await this.show(await this.staged());
    const result = await work();
    // Unlike `git add`, these never look into a repository that a command has made, whose settings git would obey.
    await this.git('update-index', '-q', '--ignore-submodules', '--refresh');
    const changed = await this.git.bytes(['diff-files', '--ignore-submodules=all', '--name-only', '-z']);
    await this.git.bytes(['update-index', '--remove', '-z', '--stdin'], changed);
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
    const { home, temp } = this.places;
    await this.git('clean', '-ffdxq');
    for (const folder of withCaches ? [home, temp] : [join(home, '.local')])
      await rm(folder, { recursive: true, force: true });
    for (const folder of [home, temp]) await mkdir(folder, { recursive: true });
  }

  remove(): Promise<void> {
    return discard(this.#repository, this.#scratch, this.places.worktree);
  }
}
