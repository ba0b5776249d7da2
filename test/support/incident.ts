import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Project, Repository } from './cli.ts';
import { folderWith, writeFiles } from './files.ts';

export const WARNING = 'WARNING: the signing key is about to be revoked';
export const ERROR = 'TypeError: taxRate is not a function';
/** Where they stand in a failed job's log. */
export const [WARNING_LINE, ERROR_LINE] = [5, 6];

/** A project whose main branch broke, triaged with no model: issue 1 is that, and issue 2 another repository's. */
export async function brokenProject() {
  const [project, repository] = [new Project(), new Repository()];
  symlinkSync(join(folderWith({ 'private.txt': 'outside-words' }), 'private.txt'), join(repository.folder, 'link'));
  const good = repository.commit('Start', { 'tax.js': 'export const taxRate = () => 1;\n', '.gitignore': '.env\n' });
  const guilty = repository.commit('Tidy', { 'tax.js': 'export const taxRate = 1;\n' });
  const bad = repository.commit('Reword', { 'README.md': 'DB_PASSWORD=hunter2\n' });
  const later = repository.commit('Extend', { 'more.js': '' });
  writeFiles(repository.folder, { '.env': 'ignored-words' });
  const failed = `${WARNING}\n${ERROR}\nlog-only-words`;
  await project.triage(
    [
      ...[1, 2, 3].map((at) => ({
        id: `p${at}`,
        commit: good,
        status: 'passed',
        output: `${WARNING}\nall 12 checks ran`,
      })),
      { id: 'f1', commit: bad, output: failed },
      { id: 'f2', commit: later, output: failed },
      { id: 'z1', repo: 'zeta/other', output: 'Error: foreign-words' },
    ],
    '--checkout',
    repository.folder,
  );
  const claim = {
    cause: 'taxRate became a number',
    blame: 'change',
    suspects: [{ commit: guilty.slice(0, 8), why: 'it changed the export' }],
    evidence: [{ job: 'f1', n: ERROR_LINE, text: 'taxRate is not a function' }],
    fix: 'Export a function again',
  };
  return { project, repository, commits: { good, guilty, bad, later }, claim };
}
