import { describe, expect, it } from 'vitest';
import { fingerprintsOf, githubLog, symptomsOf } from '../support/logs.ts';

const advisory = (id, more = '') =>
  `Crate: gizmo\n${more}Title: Use after free\nID: ${id}\nURL: https://example.com/${id}\n`;
const conflict = (name) =>
  `Require upper bound dependencies error for com.acme:${name}:1.0 paths to dependency are:\n+-com.acme:shop:2.0\n  +-com.acme:${name}:1.0`;
const enforcer = (...names) =>
  `[ERROR] Rule 0: org.apache.maven.plugins.enforcer.RequireUpperBoundDeps failed with message:\n${names.map(conflict).join('\n')}`;

describe("a symptom's title says what broke", () => {
  it.each([
    ['diff --git a/src/a.c b/src/a.c\n@@ -1 +1 @@\n-x\n+y', 'src/a.c differs from what is committed'],
    [
      'Checking formatting...\n[warn] src/cart.ts\n[warn] Code style issues found in 1 file.',
      'src/cart.ts is not formatted',
    ],
    [
      'would reformat shop/tax.py\n1 file would be reformatted, 9 files would be left unchanged.',
      'shop/tax.py is not formatted',
    ],
    ['check yaml.....Passed\nsort imports.....Failed\n- hook id: isort', 'The hook sort imports failed'],
    [
      "* What went wrong:\nExecution failed for task ':jar'.\n> Entry a.txt is a duplicate.\n\n* Try:",
      'Entry a.txt is a duplicate.',
    ],
    ["thread 'cart::adds' panicked at src/cart.rs:9:5:\nthe cart is closed", 'cart::adds panicked: the cart is closed'],
    ['--- FAIL: TestTax (0.00s)\n    tax_test.go:9:\n        rate is off\nFAIL', 'TestTax: tax_test.go:9: rate is off'],
    [
      '2026/03/02 10:00:00 GET /is-error/-/is-error.tgz\n2026/03/02 10:00:01 ERROR the lock is held',
      'the lock is held',
    ],
    [
      '| Dependencies failed to update |\n+---+\n| gizmo | update_not_possible |\n+---+',
      'Updating gizmo failed: update_not_possible',
    ],
    [
      'FAILED: shop\nsrc/a.c:1:1: error: no such type\nninja: build stopped: subcommand failed.',
      'src/a.c:1:1: error: no such type',
    ],
    [
      'Traceback (most recent call last):\nfetching page 1\n  File "a.py", line 1, in <module>\nKeyError: 3',
      'KeyError: 3',
    ],
    [advisory('RUSTSEC-2031-0001'), 'RUSTSEC-2031-0001 gizmo: Use after free'],
  ])('%j', async (output, title) => expect((await symptomsOf(githubLog(output)))[0].title).toBe(title));
});

describe('what tells symptoms apart', () => {
  const noRun = (file) =>
    `FAIL ${file}\n  ● Test suite failed to run\n\n    Jest worker encountered 4 child process exceptions`;
  const context = Array.from({ length: 9 }, (_, at) => `      "field${at}": 1,`).join('\n');

  it.each([
    [
      'an advisory under a general error',
      (x) => `lib-${x}: CVE-2031-100${x.length}\n##[error]Vulnerable packages were found`,
    ],
    ['a diff above one', (x) => `diff --git a/${x}.json b/${x}.json\n+1\n##[error]Generated files are out of date`],
    ['a file listed above one', (x) => `src/${x}.go\n##[error]Please run gofmt`],
    ['trouble just above one', (x) => `the key ${x} is missing\n##[error]Validation failed`],
    [
      'what a build script printed',
      (x) =>
        `error: failed to run custom build command\n\nCaused by:\n  it ended badly\n  --- stdout\n  cargo:rerun-if-changed=a\n\n  --- stderr\n  no ${x} here`,
    ],
    ['trouble after one', (x) => `Error: telemetry is off\nThe licence of ${x} is not allowed`],
    ['the suite that did not run', (x) => noRun(`src/${x}.test.js`)],
    [
      'a late line of a diff',
      (x) => `  ● saves\n\n    expect(received).toEqual(expected)\n${context}\n    - "${x}": 1,`,
    ],
    [
      "pip's conflict",
      (x) =>
        `ERROR: Cannot install these, as they conflict.\n\nThe conflict is caused by:\n    ${x} 1.0 depends on six<1`,
    ],
    [
      'the place of a race',
      (x) => `WARNING: DATA RACE\nWrite at 0x00c0000a4010 by goroutine 8:\n  acme/${x}.(*S).Put()\n==================`,
    ],
    ['a large value', (x) => `  ● sums\n\n    Error: not equal\n    Expected: 129900\n    Received: 12990${x.length}`],
  ])('is %s', async (_, output) => {
    expect(await fingerprintsOf(githubLog(output('tax')))).not.toEqual(await fingerprintsOf(githubLog(output('cart'))));
  });

  it('is each advisory, and no allowed one', async () => {
    const [first, second] = ['RUSTSEC-2031-0001', 'RUSTSEC-2031-0002'];
    const both = await fingerprintsOf(`${advisory(first)}\n${advisory(second)}`);
    expect(both).toHaveLength(2);
    expect(await fingerprintsOf(`${advisory(first)}\n${advisory(second, 'Warning: unmaintained\n')}`)).toEqual([
      both[0],
    ]);
  });

  it("is the whole of a resolver's conflicts", async () => {
    const reports = await Promise.all([enforcer('tax'), enforcer('cart'), enforcer('tax', 'cart')].map(fingerprintsOf));
    expect(new Set(reports.flat()).size).toBe(3);
    expect(reports.flat()).toHaveLength(3);
  });

  it('is which assertion failed, where it has no message', async () => {
    const failure = (method) =>
      `java.lang.AssertionError\n\tat org.junit.Assert.${method}(Assert.java:41)\n\tat acme.CartTest.adds(CartTest.java:9)`;
    expect(await fingerprintsOf(failure('assertTrue'))).not.toEqual(await fingerprintsOf(failure('assertNotNull')));
  });

  it("is the runner's error, and not the warning before it", async () => {
    const log =
      'Running with gitlab-runner 17.0\nWARNING: Failed to pull image\nERROR: Job failed: no such image: shop';
    expect(await symptomsOf(log)).toMatchObject([{ kind: 'error', title: 'Job failed: no such image: shop' }]);
  });
});
