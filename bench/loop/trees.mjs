import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CACHE = join(tmpdir(), 'culprit-bench-trees');

// biome-ignore format: a table
/** For each project, `[pull requests below this number, the release before them, its wheel's Python]`. */
const RELEASES = {
  'django/django': [[11800, '2.2'], [12880, '3.0'], [13900, '3.1'], [14890, '3.2'], [15690, '4.0'], [16480, '4.1'], [1e6, '4.2']],
  'sympy/sympy': [[12900, '1.0'], [15000, '1.1.1'], [16600, '1.3'], [18000, '1.4'], [19400, '1.5'], [21300, '1.6', '3.8'], [23200, '1.8', '3.8'], [1e6, '1.10', '3.8']],
  'matplotlib/matplotlib': [[20000, '3.3.0', '3.8'], [24000, '3.5.0', '3.8'], [1e6, '3.6.0', '3.8']],
  'scikit-learn/scikit-learn': [[11500, '0.19.1', '3.6'], [13900, '0.20.0', '3.6'], [16000, '0.21.1', '3.6'], [1e6, '1.2.0', '3.8']],
  'astropy/astropy': [[8000, '3.0', '3.6'], [1e6, '5.1', '3.8']],
  'mwaskom/seaborn': [[1e6, '0.12.0', '3.8']],
};

/** The PyPI release that stands in for a task's commit: its source archive, or its wheel where that needs a compiler. */
export function treeOf({ repo, task }) {
  const [, version, python] = RELEASES[repo].find(([below]) => Number(/(\d+)\.txt$/.exec(task)[1]) < below);
  const name = repo.split('/')[1];
  const tree = join(CACHE, `${name}-${version}`);
  if (existsSync(tree)) return tree;
  const [download, unpacked] = [`${tree}.download`, `${tree}.part`];
  const platforms = ['manylinux1', 'manylinux2010', 'manylinux2014'].flatMap((tag) => ['--platform', `${tag}_x86_64`]);
  const kind = python ? ['--only-binary', ':all:', '--python-version', python, ...platforms] : ['--no-binary', name];
  execFileSync('pip', ['download', '--quiet', '--no-deps', '--dest', download, ...kind, `${name}==${version}`]);
  const archive = join(download, readdirSync(download)[0]);
  mkdirSync(unpacked, { recursive: true });
  if (python)
    execFileSync('python3', ['-m', 'zipfile', '-e', archive, join(unpacked, name === 'matplotlib' ? 'lib' : '')]);
  else execFileSync('tar', ['-xf', archive, '-C', unpacked, '--strip-components=1']);
  renameSync(unpacked, tree);
  rmSync(download, { recursive: true });
  return tree;
}
