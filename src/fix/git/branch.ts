import { dirname } from 'node:path/posix';
import type { Git } from '../../git.ts';

const STAND_IN = ['-c', 'user.name=Culprit', '-c', 'user.email=culprit@localhost'];

export interface Branch {
  name: string;
  commit: string;
}

/** Puts one commit on a new branch. An earlier run's branch with the same change is used again, and none is ever moved. */
export async function commitOnNewBranch(
  git: Git,
  { stem, parent, tree, message }: { stem: string; parent: string; tree: string; message: string },
): Promise<Branch> {
  const identity = (await git.maybe('var', 'GIT_AUTHOR_IDENT')) ? [] : STAND_IN;
  // Git can't have both a branch and a folder of branches by one name.
  const isFolderTaken = await git.maybe('show-ref', '--verify', `refs/heads/${dirname(stem)}`);
  const first = isFolderTaken ? stem.replace('/', '-') : stem;
  for (let count = 1; ; count++) {
    const name = count === 1 ? first : `${first}-${count}`;
    const [known, ...made] = (
      await git('for-each-ref', '--format=%(objectname) %(tree) %(parent)', `refs/heads/${name}`)
    ).split(' ');
    if (known && made.join() === [tree, parent].join()) return { name, commit: known };
    if (known) continue;
    const commit = String(
      await git.bytes([...identity, 'commit-tree', '--no-gpg-sign', '-p', parent, tree], message),
    ).trim();
    // The empty old value makes it fail if the branch has appeared meanwhile.
    await git(...identity, 'update-ref', `refs/heads/${name}`, commit, '');
    return { name, commit };
  }
}
