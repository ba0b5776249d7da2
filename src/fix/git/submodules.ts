import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { type Git, listOf } from '../../git.ts';
import { shortCommit } from '../../triage/history.ts';
import { Stop } from '../case.ts';
import { fixingGit } from './git.ts';

const LINK = /^160000 (\w+) \d\t(.*)$/s;

interface Folders {
  checkout: string;
  worktree: string;
  /** For their git folders, where no command can write. */
  store: string;
}

async function linksIn(git: Git): Promise<Map<string, string>> {
  const links = listOf(await git('ls-files', '--stage', '-z')).map((entry) => LINK.exec(entry));
  return new Map(links.flatMap((link) => (link ? [[link[2] as string, link[1] as string]] : [])));
}

/** Fills a worktree's submodules from the user's own copies, which are only read. Nothing is fetched. */
export class Submodules {
  paths: string[] = [];
  /** Those of which the checkout has no copy. */
  readonly missing: string[] = [];
  readonly #parent: Git;
  readonly #folders: Folders;
  readonly #copies = new Map<string, { git: Git; inner: Submodules }>();

  constructor(parent: Git, folders: Folders) {
    this.#parent = parent;
    this.#folders = folders;
  }

  async open(): Promise<void> {
    for (const [path, commit] of await linksIn(this.#parent)) {
      const [checkout, worktree] = [join(this.#folders.checkout, path), join(this.#folders.worktree, path)];
      const store = join(this.#folders.store, String(this.paths.push(path)));
      const git = fixingGit(worktree, [`--git-dir=${store}.git`, `--work-tree=${worktree}`]);
      const clone = ['clone', '--quiet', '--bare', '--shared', '--', checkout, `${store}.git`];
      const isCopied =
        existsSync(join(checkout, '.git')) &&
        (await fixingGit(checkout).maybe(...clone)) !== undefined &&
        (await git.maybe('read-tree', '--reset', '-u', commit)) !== undefined;
      if (!isCopied) {
        this.missing.push(path);
        continue;
      }
      const inner = new Submodules(git, { checkout, worktree, store });
      await inner.open();
      this.missing.push(...inner.missing.map((each) => `${path}/${each}`));
      this.#copies.set(path, { git, inner });
    }
  }

  /** Puts each at the commit that its parent's index names. */
  async show(): Promise<void> {
    if (this.#copies.size === 0) return;
    for (const [path, commit] of await linksIn(this.#parent)) {
      const [copy, folder] = [this.#copies.get(path), join(this.#folders.worktree, path)];
      // A link in its place could lead out of the worktree.
      if (!copy || (await realpath(folder).catch(() => undefined)) !== folder) continue;
      await copy.git('read-tree', '--reset', '-u', commit).catch(() => {
        throw new Stop(`The submodule ${path} lacks commit ${shortCommit(commit)}. Fetch it there.`);
      });
      await copy.git('clean', '-ffdxq');
      await copy.inner.show();
    }
  }
}
