import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { culprit, Project, Repository } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/files.ts';

const suite = (answer) =>
  `import { test } from 'node:test'; test('adds', () => { if (1 + 1 !== ${answer}) throw new Error('no'); });`;

test('check answers each line in step, and a bad one is never allowed', async () => {
  const input = '{"command":"ls"}\r\nnot json\n\n{"Command":"git push"}\n{"command":"./run.sh"}\n';
  const { rows, status, stderr } = await culprit(['check', '--batch', '--json'], { input });
  expect(rows).toMatchObject([
    { verdict: 'allow', effects: [], settledBy: 'rule' },
    { verdict: 'ask' },
    { verdict: 'ask', effects: ['network', 'remote-write'], settledBy: 'rule' },
    { verdict: 'ask', effects: [], settledBy: 'person' },
  ]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('stdin:2')]);
});

test('check runs nothing and opens no database, and its log is taken in later', async () => {
  const project = new Project();
  expect((await project.run(['check', 'touch made'])).stdout).toMatch(/^ALLOW/);
  expect(
    ['made', '.data/postgres', '.data/clickhouse'].filter((path) => existsSync(join(project.folder, path))),
  ).toEqual([]);
  expect((await project.run(['check', '--exit-code', '--', 'git', 'push', '--force'])).status).toBe(1);
  expect((await project.run(['check'])).status).toBe(2);
  await project.run(['check', './run.sh']);
  expect(await project.json('review')).toEqual([]);
});

test('files reads the task from standard input', async () => {
  const checkout = folderWith({ 'src/money.js': 'function roundPrice() {}', 'src/cart.js': 'roundPrice()' });
  const files = (input) => culprit(['files', '--json', '--top', 1, '--checkout', checkout], { input });
  expect((await files('roundPrice is wrong')).rows).toEqual([
    { files: [{ path: 'src/money.js', score: expect.any(Number), line: 1 }] },
  ]);
  expect(await files(' ')).toMatchObject({ status: 1, stderr: expect.stringContaining('empty') });
  expect(await files('word '.repeat(30_000))).toMatchObject({ status: 1, stderr: expect.stringContaining('limit') });
});

test('done runs the tests now', async () => {
  const cwd = folderWith({ 'culprit.json': '{"test": "node --test"}', 'a.test.mjs': suite(2) });
  const done = async (...args) => (await culprit(['done', '--json', ...args], { cwd })).rows;
  expect(await done()).toMatchObject([{ done: true, why: '1 test passed.' }]);
  writeFiles(cwd, { 'a.test.mjs': suite(3) });
  expect(await done('--', 'sh', '-c', 'node --test || true')).toMatchObject([
    { done: false, why: expect.stringContaining('1 test failed') },
  ]);
  expect(await done('--', 'true')).toMatchObject([{ done: false }]);
  expect(await done('--no-tests', '--', 'true')).toMatchObject([{ done: true }]);
  expect(await done('--timeout', 1, '--', 'sleep 600 & wait')).toMatchObject([
    { done: false, why: expect.stringContaining('stopped') },
  ]);
  expect(await culprit(['done', '--base', 'nowhere', '--', 'true'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no commit'),
  });
});

test("done finds the project's tests from a folder inside it, and runs them where they belong", async () => {
  for (const sign of [{ 'culprit.json': '{"test": "node a.test.mjs"}' }, { Makefile: 'test:\n\tnode a.test.mjs\n' }]) {
    const repository = new Repository();
    repository.commit('Start', { ...sign, 'a.test.mjs': suite(2), 'src/a.js': '' });
    const { rows } = await culprit(['done', '--json'], { cwd: join(repository.folder, 'src') });
    expect(rows).toMatchObject([{ done: true }]);
  }
});

test('a command that lost its quotes is not judged by its first program', async () => {
  const check = (line) => culprit(['check', '--json', '--', ...line.split(' ')]);
  for (const line of ['ls && git push', 'ls a; git push', 'echo a > /etc/hosts'])
    expect(await check(line)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('quotes') });
  expect((await check('find . -exec ls {} ; -print')).rows).toMatchObject([{ verdict: 'allow' }]);
});
