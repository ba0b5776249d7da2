import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { isWithin } from '../../loop/check/places.ts';
import { realPath } from '../../loop/check/workspace.ts';

const LISTS_SITES = 'import site; print(*site.getsitepackages(), sep="\\n")';
const PYTHON_TIMEOUT_MS = 10_000;

/** The folders that go first in these variables. */
export interface SearchPaths {
  PATH: string[];
  PYTHONPATH: string[];
}

const foldersIn = (list = ''): string[] => list.split(delimiter).filter(Boolean);

export const programFolders = (): string[] => foldersIn(process.env.PATH).filter(isAbsolute).map(realPath);

/** The folders from which editable installs import. A `.pth` file lists them, and setuptools' finder names their packages. */
function editableRootsIn(site: string): string[] {
  return readdirSync(site).flatMap((name) => {
    const text = (): string => readFileSync(join(site, name), 'utf8');
    if (name.endsWith('.pth')) return text().split(/\r?\n/).filter(isAbsolute);
    if (!/^__editable__.*finder\.py$/.test(name)) return [];
    const mapping = /^MAPPING\b.*/m.exec(text())?.[0] ?? '';
    return Array.from(mapping.matchAll(/'([\w.]+)': '([^']+)'/g), ([, module = '', path = '']) =>
      module.split('.').reduce((folder) => dirname(folder), path),
    );
  });
}

const editableRoots = (checkout: string): Promise<string[]> =>
  promisify(execFile)('python3', ['-I', '-c', LISTS_SITES], {
    cwd: checkout,
    env: { ...process.env, PATH: programFolders().join(delimiter) },
    timeout: PYTHON_TIMEOUT_MS,
  }).then(
    ({ stdout }) => stdout.split('\n').filter(existsSync).flatMap(editableRootsIn),
    () => [],
  );

/** Where the user's shell finds programs and modules in the checkout, commands must find those of the worktree. */
export async function searchPathsIn(worktree: string, checkout: string): Promise<SearchPaths> {
  const twinsOf = (folders: string[]): string[] =>
    folders
      .filter(isAbsolute)
      .map(realPath)
      .filter((folder) => isWithin(folder, checkout))
      .map((folder) => join(worktree, relative(checkout, folder)));
  return {
    PATH: twinsOf(programFolders()),
    PYTHONPATH: twinsOf([...foldersIn(process.env.PYTHONPATH), ...(await editableRoots(checkout))]),
  };
}
