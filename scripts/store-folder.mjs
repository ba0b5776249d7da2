// Usage: node scripts/store-folder.mjs
// Has the built command fill a data folder, and packs it whole into test/fixtures/folders/, with what it showed.
// Run it for each release that adds a migration. Once a release is out, its folder is never made again.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { CONTENTS } from '../test/support/contents.mjs';

const [CLI, FIXTURES] = [resolve('dist/cli.js'), resolve('test/fixtures')];
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'culprit-'));
const env = { PATH: process.env.PATH, CULPRIT_DATA: 'data', CULPRIT_CONFIG: 'config.json' };

const run = (program, args) => execFileSync(program, args, { cwd: scratch, env, maxBuffer: 2 ** 30 });
const culprit = (...args) =>
  String(run(process.execPath, [CLI, '--json', ...args]))
    .split('\n')
    .filter(Boolean)
    .map((row) => JSON.parse(row));

const JOBS = [
  { job: 'unit', status: 'passed' },
  { job: 'unit', log: 'pytest.a1.log', junit: ['pytest.a1.xml'] },
  { job: 'unit', log: 'pytest.a2.log', junit: ['pytest.a2.xml'] },
  { job: 'build', log: 'gcc.a1.log', seconds: 12 },
  { job: 'build', log: 'gcc.b.log' },
  { job: 'lint', log: 'eslint.a1.log' },
].map((job, at) => ({
  id: `${at + 1}`,
  repo: 'acme/shop',
  branch: 'main',
  status: 'failed',
  time: 1_772_000_000 + at * 3600,
  ...job,
}));

try {
  cpSync(join(FIXTURES, 'tools'), scratch, { recursive: true });
  writeFileSync(join(scratch, 'config.json'), '{}');
  writeFileSync(join(scratch, 'jobs.jsonl'), JOBS.map((job) => JSON.stringify(job)).join('\n'));
  const [merged, other, resolved] = culprit('triage', 'jobs.jsonl')
    .slice(-3)
    .map(({ issues }) => String(issues[0]));
  culprit('issues', 'merge', merged, other);
  culprit('issues', 'resolve', resolved);
  culprit('check', 'git push');
  const shown = [['issues'], ['issues', 'show', '1'], ['sql', CONTENTS]].map((args) => ({
    args,
    rows: culprit(...args),
  }));

  // Postgres's files repeat each other far apart, which only a window this wide can see.
  const params = { [constants.BROTLI_PARAM_LARGE_WINDOW]: true, [constants.BROTLI_PARAM_LGWIN]: 26 };
  const packed = brotliCompressSync(run('tar', ['-cf', '-', '--numeric-owner', '-C', 'data', '.']), { params });
  const target = join(FIXTURES, 'folders', version);
  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, 'data.tar.br'), packed);
  writeFileSync(join(target, 'shown.json'), `${JSON.stringify(shown)}\n`);
  console.log(`${target}: ${Math.round(packed.length / 1024)} KiB`);
} finally {
  rmSync(scratch, { recursive: true });
}
