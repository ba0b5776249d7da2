import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { excerpt } from '../../src/logs/excerpt.ts';
import { mask } from '../../src/logs/mask.ts';
import { fixture } from '../support/files.ts';
import { analysed, baselineOf, fingerprintsOf, githubLog, symptomsOf } from '../support/logs.ts';

describe('masking', () => {
  it.each([
    ['failed at 2026-03-02T10:00:01.123Z after 1.5s', 'failed at 2026-04-11T23:59:59.001Z after 320ms'],
    ['cannot open /tmp/jest_a81x/cart.js', 'cannot open /tmp/jest_zz02/cart.js'],
    ['connect ECONNREFUSED 127.0.0.1:41733', 'connect ECONNREFUSED 127.0.0.1:38001'],
    ['no order 3f2b8c1e-9a4d-4e7b-8c21-5d6e7f8a9b0c', 'no order 00000000-1111-4222-8333-444444444444'],
    ['/home/runner/work/shop/shop/src/a.ts:10:3 broke', 'D:\\a\\shop\\shop\\src\\a.ts:12:9 broke'],
    ['ci.sh: line 1:  1873 Killed  pytest', 'ci.sh: line 1:  2011 Killed  pytest'],
    ['pod web-7d9f8b6c5d-xkqzp is not ready', 'pod web-5c8b7f9d44-mwrtn is not ready'],
    ['in pool-3-thread-3', 'in pool-7-thread-7'],
    ['no version 9 (from versions: 1, 2)', 'no version 9 (from versions: 1, 2, 3)'],
    ['Cart@1b6d3586 at 0x7ffd5e8c1a20', 'Cart@4554617c at 0x55d0c0de0010'],
  ])('makes one of "%s" and "%s"', (a, b) => expect(mask(a)).toBe(mask(b)));

  it.each([
    ['HTTP 429', 'HTTP 503'],
    ['exit code 137', 'exit code 1'],
    ["Cannot find module 'left-pad'", "Cannot find module 'right-pad'"],
    ['ECONNREFUSED 127.0.0.1:5432', 'ECONNREFUSED 127.0.0.1:6379'],
    ['error TS2304', 'error TS2339'],
    ['ORA-00942', 'ORA-12541'],
    ['(SQLSTATE 23505)', '(SQLSTATE 40001)'],
    ['errorCode=11000', 'errorCode=11600'],
    ['CVE-2025-12345', 'CVE-2025-54321'],
    ['requires react@17.0.2', 'requires react@18.2.0'],
  ])('keeps "%s" apart from "%s"', (a, b) => expect(mask(a)).not.toBe(mask(b)));
});

describe('symptoms', () => {
  it('leaves out what the job also prints when it passes', async () => {
    const routine = (port) => `Error: telemetry is unreachable at localhost:${port}`;
    const failed = githubLog(`${routine(40112)}\nError: Cannot find module 'pg'`);
    expect(await symptomsOf(failed)).toHaveLength(2);
    const symptoms = await symptomsOf(failed, githubLog(routine(51873), { exit: 0 }));
    expect(symptoms.map(({ title }) => title)).toEqual(["Cannot find module 'pg'"]);
  });

  it('leaves out errors of steps that passed', async () => {
    const before = ['##[group]Run ./probe', '##[endgroup]', 'error: optional feature is off'];
    expect(await symptomsOf(githubLog('fatal: bad object HEAD~3', { before }))).toMatchObject([
      { title: 'bad object HEAD~3' },
    ]);
  });

  it.each([
    'BUILD FAILURE',
    'make: *** [Makefile:3: all] Error 2',
    'error Command failed with exit code 1.',
    '2 failing',
    'ERROR: InvocationError for command /opt/py/bin/pytest tests (exited with code 1)',
  ])('finds none in "%s"', async (line) => expect(await symptomsOf(githubLog(line))).toEqual([]));

  it('tells a kill from an ordinary exit', async () => {
    expect(await symptomsOf(githubLog('linking', { exit: 137 }))).toMatchObject([
      { title: expect.stringContaining('killed') },
    ]);
    const error = 'error: worker stopped';
    expect(await fingerprintsOf(githubLog(error, { exit: 137 }))).not.toEqual(await fingerprintsOf(githubLog(error)));
  });

  it('still notices one new error behind hundreds of known ones', async () => {
    const errors = Array.from({ length: 300 }, (_, index) => `a.c:1:1: error: 'v_${index}' undeclared`).join('\n');
    const known = await fingerprintsOf(errors);
    const later = await fingerprintsOf(`${errors}\nb.c:1:1: error: 'other' undeclared`);
    expect(later.length).toBeLessThanOrEqual(200);
    expect(later.filter((fingerprint) => !known.includes(fingerprint))).toHaveLength(1);
  });

  it('finds an early error in a log too long to hold', async () => {
    const symptoms = await symptomsOf(`error: schema is out of date\n${'still working\n'.repeat(320_000)}`);
    expect(symptoms).toMatchObject([{ lines: [{ n: 1 }] }]);
  });
});

describe('an excerpt', () => {
  const rows = ['pytest.a1', 'cargo-build.b', 'npm-eresolve.a1', 'surefire.b'].flatMap((name) =>
    fixture(`tools/${name}.log`).split('\n'),
  );

  it('quotes real lines in order, within any budget', async () => {
    const row = fc.oneof(fc.constantFrom(...rows), fc.string({ maxLength: 900, size: 'max' }));
    await fc.assert(
      fc.asyncProperty(
        fc.array(row, { maxLength: 80, size: 'max' }),
        fc.integer({ min: 1, max: 5000 }),
        async (log, budget) => {
          const lines = await analysed(`start\n${log.join('\n')}`);
          const quotes = excerpt(lines, budget);
          expect(quotes.reduce((sum, { text }) => sum + text.length + 1, 0)).toBeLessThanOrEqual(budget);
          expect(quotes.map(({ n }) => n)).toEqual([...new Set(quotes.map(({ n }) => n))].sort((a, b) => a - b));
          for (const { n, text } of quotes) expect(lines[n - 1].text.slice(0, Math.min(400, budget - 1))).toBe(text);
        },
      ),
    );
  });

  it('prefers what a passing run does not print', async () => {
    const routine = Array.from({ length: 30 }, (_, index) => `Error: plugin ${'abc'.repeat(index)} is off`).join('\n');
    const lines = await analysed(githubLog(`snapshot differs from cart.snap\n${routine}`));
    const quotes = excerpt(lines, 200, await baselineOf(githubLog(routine, { exit: 0 })));
    expect(quotes.map(({ text }) => text)).toContain('snapshot differs from cart.snap');
  });
});
