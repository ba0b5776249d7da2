import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { devNull } from 'node:os';

function git(folder, args, input = '') {
  // The user's settings could change the hashes, and a GIT_DIR set by a hook would aim the reset at their repository.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
  const env = { ...Object.fromEntries(inherited), GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', args, { cwd: folder, env, input, encoding: 'utf8', stdio: 'pipe' });
}

/** Writes the commits as a git repository with main checked out. Returns a map from each to its hash. */
export function writeRepository(folder, commits) {
  const mark = (commit) => `:${commits.indexOf(commit) + 1}`;
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}`;
  const stream = commits.flatMap((commit) => [
    `commit refs/heads/${commit.branch}`,
    `mark ${mark(commit)}`,
    `committer CI <ci@example.com> ${commit.time / 1000} +0000`,
    data(`${commit.subject}\n`),
    ...(commit.parent ? [`from ${mark(commit.parent)}`] : []),
    ...Object.entries(commit.tree)
      .filter(([path, text]) => text !== commit.parent?.tree[path])
      .map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`),
    '',
    `get-mark ${mark(commit)}`,
  ]);
  mkdirSync(folder, { recursive: true });
  git(folder, ['init', '--quiet', '--template=', '--object-format=sha1', '--initial-branch=main']);
  const hashes = git(folder, ['fast-import', '--quiet', '--force'], `${stream.join('\n')}\n`).split('\n');
  git(folder, ['reset', '--quiet', '--hard', 'main']);
  return new Map(commits.map((commit, index) => [commit, hashes[index]]));
}
