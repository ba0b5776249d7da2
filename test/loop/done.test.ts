import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeRun } from '../../src/loop/done/judge.ts';
import { Loop } from '../../src/loop/index.ts';
import { scripted } from '../support/cascade.ts';
import { Repository } from '../support/cli.ts';
import { fixture, folderWith, writeFiles } from '../support/files.ts';

const PASSED = fixture('runs/pytest.passed.log');
const judge = (output, command = 'pytest', exitCode = 0) => judgeRun({ command, output, exitCode });
const runsOf = (kind) => readdirSync(new URL('../fixtures/runs', import.meta.url)).filter((name) => kind.test(name));

describe('a run', () => {
  test.each(runsOf(/(?<!quiet)\.passed/))('is done by %s', (name) => {
    expect(judge(fixture(`runs/${name}`))).toMatchObject({ done: true, tests: { passed: 2, failed: 0, skipped: 1 } });
  });

  test('says so where only packages are counted', () => {
    expect(judge(fixture('runs/go-quiet.passed.log')).why).toBe('At least 1 test passed.');
  });

  test.each(runsOf(/skipped|none/))('is not done by %s', (name) => {
    expect(judge(fixture(`runs/${name}`))).toMatchObject({ done: false, reason: 'no-tests' });
  });

  const failures = ['cargo-test', 'go-test', 'jest', 'mocha', 'node-test', 'pytest', 'surefire', 'vitest'].map(
    (tool) => `tools/${tool}.a1.log`,
  );
  test.each([...failures, 'runs/unittest.failed.log'])('has failed by %s, whatever its exit status', (name) => {
    expect(judge(fixture(name))).toMatchObject({ done: false, reason: 'failed' });
  });

  test.each([
    ['cd a; pytest', '', 'unrecognised'],
    ['pytest || exit 1', '', 'unrecognised'],
    ['pytest > log || true', '', 'hidden'],
    ["sh -c 'pytest -q; echo ok'", 'ok', 'hidden'],
    ['for d in a b; do check $d; done', '', 'hidden'],
    ['for d in a b; do check $d || exit 1; done', '', 'unrecognised'],
    ['for d in a b; do pytest $d; done', `ERROR: file or directory not found: a\n${PASSED}`, 'failed'],
    ['pytest --co -q', '2 tests collected in 0.00s', 'no-tests'],
    ['pytest --co -k a', '===== 1/2 tests collected (1 deselected) in 0.01s =====', 'no-tests'],
    ['cargo test -- --list', 'a: test\nb: test\n\n2 tests, 0 benchmarks', 'no-tests'],
    ['go test -list .', 'TestA\nok  \ta\t0.002s', 'no-tests'],
    ['go test -count=1', 'ok  \ta\t0.002s', 'passed'],
    ['cd a && cat old.log | tail', PASSED, 'no-tests'],
    ['echo 2 passed in 0.1s', PASSED, 'no-tests'],
    ['echo "$(pytest)"', PASSED, 'passed'],
    ['pytest > new.log; cat new.log', PASSED, 'passed'],
    ['pytest | tail -3', PASSED, 'passed'],
    ['pytest | grep passed', PASSED, 'hidden'],
    ['make test || true', `${PASSED}\nmake: *** [Makefile:2: test] Error 1`, 'failed'],
  ])('of %s is judged by what it could hide', (command, output, reason) => {
    expect(judge(output, command).reason).toBe(reason);
  });

  test('of a linter counts by its exit status, unless that is hidden', () => {
    const lint = (command) => judgeRun({ command, output: '', exitCode: 0 }, { expectsTests: false }).done;
    expect([lint('ruff check'), lint('ruff check | cat'), lint('set -o pipefail; ruff check | cat')]).toEqual([
      true,
      false,
      true,
    ]);
  });

  test('is never done after a bad exit', () => {
    const exit = fc.option(fc.integer({ min: 1, max: 255 }));
    fc.assert(
      fc.property(
        fc.string(),
        fc.string(),
        exit,
        (command, noise, code) => !judge(`${noise}\n${PASSED}`, command, code).done,
      ),
    );
  });
});

describe('the tests themselves', () => {
  const [A, B] = ['def test_a():\n    assert total([]) == 0\n\n', 'def test_b():\n    assert total([1]) == 1\n'];
  async function afterChange(files, options) {
    const repository = new Repository();
    const base = repository.commit('Start', { 'tests/test_cart.py': A + B, 'pytest.ini': '[pytest]\n' });
    if (files === null) rmSync(join(repository.folder, 'tests'), { recursive: true });
    else if (options?.commits) repository.commit('Change', files);
    else writeFiles(repository.folder, files);
    return new Loop({ checkout: repository.folder, data: folderWith() }).done(
      { command: 'pytest', output: PASSED, exitCode: 0 },
      { base },
    );
  }

  test.each([
    [null, '"test_a" was removed'],
    [{ 'tests/test_cart.py': A }, '"test_b" was removed'],
    [{ 'tests/test_cart.py': `${A}def test_c():\n    assert 2 > 1\n` }, '"test_b" was removed'],
    [{ 'tests/test_cart.py': A + B.replace(/^(?=.)/gm, '# ') }, '"test_b" was removed'],
    [{ 'tests/test_cart.py': `${A}@pytest.mark.skip\n${B}` }, 'newly skipped'],
    [{ 'tests/test_cart.py': A + B.replace(/assert.*/, 'pass') }, 'Assertions were removed'],
    [{ 'tests/test_cart.py': A + B.replace(/assert.*/, 'assert True') }, 'always holds'],
    [{ 'pytest.ini': '[pytest]\naddopts = --deselect tests/test_cart.py::test_b\n' }, 'newly left out'],
  ])('may not be weakened (%#)', async (files, why) => {
    expect(await afterChange(files)).toMatchObject({
      done: false,
      reason: 'weakened',
      why: expect.stringContaining(why),
    });
  });

  test('may not be removed by a commit either', async () => {
    expect((await afterChange({ 'tests/test_cart.py': A }, { commits: true })).reason).toBe('weakened');
  });

  test.each([
    { 'tests/test_cart.py': A, 'tests/test_more.py': B },
    { 'tests/test_cart.py': A + B.replace('test_b', 'test_one_item') },
    { 'tests/test_cart.py': B + A },
  ])('may move and be renamed (%#)', async (files) => {
    expect((await afterChange(files)).done).toBe(true);
  });
});

describe('the task', () => {
  const done = (task, cheap, output = PASSED, exitCode = 0) =>
    new Loop({ checkout: folderWith(), data: folderWith(), auditShare: 0, cheap }).done(
      { command: 'pytest', output, exitCode },
      { task },
    );
  const yes = scripted(() => [true, 1]);

  test('must be clear enough to judge', async () => {
    expect((await done('make it better')).reason).toBe('unclear');
    expect((await done('An empty cart must cost 0')).done).toBe(true);
    expect(
      (
        await done(
          'Modernise things somewhat',
          scripted((_, { name }) => [name !== 'done: task clear', 1]),
        )
      ).reason,
    ).toBe('unclear');
  });

  test('is not done when the model is down, or by its word against a failure', async () => {
    expect((await done('An empty cart must cost 0', { ask: () => Promise.reject(new Error('down')) })).done).toBe(
      false,
    );
    expect((await done('An empty cart must cost 0', yes, 'all fine', 1)).done).toBe(false);
  });

  test('may be shown by a runner that only a model can read', async () => {
    expect([
      (await done(undefined, undefined, 'checks: OK OK')).done,
      (await done(undefined, yes, 'checks: OK OK')).done,
    ]).toEqual([false, true]);
  });
});
