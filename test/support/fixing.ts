import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Project, Repository } from './cli.ts';

/** `.ci/run` installs it. Without it, tests that run a project's commands are skipped. */
export const HAS_SANDBOX =
  process.platform === 'darwin' || ['bwrap', 'socat'].every((name) => !spawnSync(name, ['-V']).error);

const lines = (...texts) => `${texts.join('\n')}\n`;
export const TAX = lines(
  'export const RATE = 0.2;',
  '',
  'export const name = "tax";',
  '',
  'export const withTax = (net) => net * (1 + RATE);',
);
export const SHOP = {
  'package.json': '{"type":"module"}\n',
  '.gitignore': 'node_modules\n',
  'tax.js': TAX,
  'tax.test.js': lines(
    "import assert from 'node:assert';",
    "import test from 'node:test';",
    "import { withTax } from './tax.js';",
    "test('adds the tax', () => {",
    '  assert.equal(withTax(10), 12);',
    '});',
    "test('leaves nothing as nothing', () => assert.equal(withTax(0), 0));",
  ),
};
export const BROKEN_TAX = TAX.replace('"tax"', '"value added tax"').replace('1 + RATE', '1 - RATE');

/** A repository, with CI whose logs are its commands' real output. */
export class Shop {
  project = new Project();
  repository = new Repository();
  env = {};
  git = (...args) => this.repository.git(...args);

  constructor(files = SHOP, step = 'node --test') {
    this.step = step;
    this.repository.commit('Start', files);
  }

  /** A job on what is checked out. */
  job(more = {}) {
    const { stdout, status } = spawnSync('bash', ['-c', `exec 2>&1; ${this.step}`], {
      cwd: this.repository.folder,
      encoding: 'utf8',
      env: { ...process.env, ...this.env },
    });
    const output = stdout.replaceAll(this.repository.folder, '/home/runner/work/shop/shop');
    const place = { commit: this.git('rev-parse', 'HEAD'), branch: this.git('branch', '--show-current') };
    return { ...place, step: this.step, output, status: status === 0 ? 'passed' : 'failed', ...more };
  }

  triage = (...jobs) => this.project.triage(jobs, '--checkout', this.repository.folder);

  /** Commits a fault between two innocent commits, and triages a pass before and a failure after. */
  async breakWith(files = { 'tax.js': BROKEN_TAX }, more = {}) {
    const passed = this.job();
    this.repository.commit('Add notes', { 'notes.md': 'one\n' });
    this.guilty = this.repository.commit('Name the tax', files);
    this.repository.commit('Add more notes', { 'notes.md': 'one\ntwo\n' });
    await this.triage(passed, this.job(more));
    return this;
  }

  async fix(args = [], env = {}) {
    const { rows, stderr, status } = await this.project.run(['fix', 1, '--json', ...args], { env });
    return { ...rows[0], stderr, status };
  }

  /** All of the user's checkout but the branches of fixes. */
  get state() {
    const { folder } = this.repository;
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => !/\.git\/(?:objects|(?:logs\/)?refs\/heads\/culprit|packed-refs)/.test(path));
    return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'latin1')]));
  }
}
