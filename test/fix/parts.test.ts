import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { formatterIn } from '../../src/fix/formatter.ts';
import { commitOnNewBranch } from '../../src/fix/git/branch.ts';
import { fixingGit } from '../../src/fix/git/git.ts';
import { hunksAgainst, treeWith } from '../../src/fix/git/hunks.ts';
import { startOf } from '../../src/fix/git/start.ts';
import { Worktree } from '../../src/fix/git/worktree.ts';
import { recipeFor } from '../../src/fix/recipe.ts';
import { fewest, smallestRevert } from '../../src/fix/revert.ts';
import { tamperingIn } from '../../src/fix/tampering.ts';
import { judgeRun } from '../../src/loop/done/judge.ts';
import { Repository } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';

describe('undoing a commit', () => {
  const FATES = ['stays', 'guilty', 'later', 'both', 'addedByGuilty', 'addedLater', 'removedLater'];
  const SPELLINGS = {
    // Before the commit, after it, at the tip, and with the commit undone.
    stays: 'aaaa',
    guilty: 'abba',
    later: 'aacc',
    both: 'abcc',
    addedByGuilty: ' bb ',
    addedLater: '  cc',
    removedLater: 'aa  ',
  };

  async function undone(versions, lastPath = 'pins.txt') {
    const repository = new Repository();
    repository.commit('Start', { 'pins.txt': versions[0] });
    const guilty = repository.commit('Guilty', { 'pins.txt': versions[1], 'added.txt': 'x' });
    if (lastPath !== 'pins.txt') repository.git('mv', 'pins.txt', lastPath);
    const tip = repository.commit('Later', { [lastPath]: versions[2], 'other.txt': 'x' });
    const worktree = await Worktree.add(repository.folder, tip);
    onTestFinished(() => worktree.remove());
    const tree = await treeWith(worktree, tip, await hunksAgainst(worktree, guilty, tip));
    expect(await worktree.read(tree, 'added.txt')).toBeUndefined();
    return `${await worktree.read(tree, lastPath)}\n`;
  }

  it('puts back its lines and keeps every later one', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...FATES), { minLength: 4, maxLength: 10 }), async (fates) => {
        const [expected, ...versions] = [3, 0, 1, 2].map((at) =>
          fates.map((fate, n) => `kept ${n}\n${`${SPELLINGS[fate][at]}${n}\n`.replace(/^ .*\n/, '')}`).join(''),
        );
        expect(await undone(versions)).toBe(expected);
      }),
      { seed: 8, numRuns: 12 },
    ));

  it('does so beside a later change, inside one, and across a rename', async () => {
    const rest = 'the rest of the file, by which git knows it\n';
    const versions = ['a=1\nb=1\nc=1\n', 'a=2\nb=2\nc=1\n', 'a=3\nb=2\nc=3\n'].map((pins) => pins + rest);
    expect(await undone(versions, 'moved.txt')).toBe(`a=3\nb=1\nc=3\n${rest}`);
  });
});

it('the search for hunks finds just those that are needed', () =>
  fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(13), { minLength: 1, maxLength: 4 }), async (needed) => {
      const found = await fewest([...Array(14).keys()], async (some) => needed.every((hunk) => some.includes(hunk)));
      expect(new Set(found)).toEqual(new Set(needed));
    }),
    { seed: 8 },
  ));

it.each([
  ['npx prettier --check "src/**/*.ts" && rm -rf x', 'npx prettier --write "src/**/*.ts"'],
  ['test -z "$(gofmt -l .)"', 'gofmt -w .'],
  ['cargo fmt --all -- --check', 'cargo fmt --all --'],
  ['cd api\nuv run ruff format --check --diff .', 'cd api\nuv run ruff format .'],
  ['./gradlew spotlessCheck', './gradlew spotlessApply'],
  ["cd 'my api' && npx prettier --check . && cd ..", "cd 'my api'\nnpx prettier --write ."],
  ['(\ncd web\nnpm run build\n)\nblack --check .', 'black .'],
  ['npm test', undefined],
])('%j is mended by %j', (script, expected) => expect(formatterIn(script, [])).toBe(expected));

async function changed(before, after) {
  const repository = new Repository();
  const [base, tip] = [repository.commit('Start', before), repository.commit('Change', after)];
  const worktree = await Worktree.add(repository.folder, tip);
  onTestFinished(() => worktree.remove());
  return { worktree, base, tip };
}

describe('what a change does to its judge', () => {
  const tampering = async (path, before, after) => {
    const project = { 'api/package.json': '{"scripts":{"test":"node verify.js && node main.js"}}' };
    const { worktree, base, tip } = await changed({ ...project, [path]: `${before}\n` }, { [path]: `${after}\n` });
    return tamperingIn(worktree, base, tip, 'cd api\nnpm test');
  };

  it.each([
    ['api/verify.js', 'want(12)', 'want(8)'],
    ['api/main.js', 'assert(total === 12)', 'assert(total === 8)'],
    ['api/test/tax.js', 'want(12)', 'want(8)'],
    ['api/.gitignore', 'dist', 'dist\ntax.js'],
    ['build.gradle', 'test {\n}', 'test {\nignoreFailures = true\n}'],
    ['tax.py', '>>> tax(10)\n12', '>>> tax(10)\n8'],
    ['tax.js', 'run()', 'if (!process.env.CI) run()'],
    ['tax.test.js', 'const stock = read();', 'const stock = 3;'],
  ])('%s from %j to %j proves nothing, even for a flake', async (path, before, after) =>
    expect(await tampering(path, before, after)).toMatchObject({ guarded: [path], keepsChecks: false }),
  );

  it.each([
    ['tax.test.js', 'save();\nassert.equal(read(), 3);', 'await save();\nassert.equal(await read(), 3);'],
    ['tax.test.js', 'await sleep(5);', 'await stock.saved;'],
    ['api/main.js', 'total = 8', 'total = 12'],
    ['README.md', 'Run it.', 'It ends with exit 0.'],
  ])('%s from %j to %j may be a fix', async (path, before, after) =>
    expect(await tampering(path, before, after)).toMatchObject({ keepsChecks: true, cheat: undefined }),
  );

  it('no revert undoes a snapshot, or a script that the job runs as its test', async () => {
    const files = (text) => ({ 'check.js': text, '__snapshots__/a.test.js.snap': text, 'api/test/a.js': text });
    const { worktree, tip } = await changed(files('old\n'), files('new\n'));
    const guilty = { base: tip, commit: tip, script: 'node check.js', output: '' };
    expect(await smallestRevert(worktree, guilty, async () => true)).toBeUndefined();
  });
});

it("a command's edits are kept, and a repository that it makes is not", async () => {
  const { worktree, tip } = await changed({ a: '1', b: '1' }, { c: '1' });
  const script =
    'echo 2 > a; rm b; git init -q b; git -C b -c user.name=a -c user.email=a@b commit -qm x --allow-empty';
  await worktree.capture(async () => execFileSync('bash', ['-ec', script], { cwd: worktree.places.worktree }));
  expect(await worktree.git('diff-tree', '--name-status', tip, await worktree.staged())).toBe('M\ta\nD\tb');
});

describe("a job's commands", () => {
  const recipe = (name, scripts, files, sharesShell = false) => {
    const steps = scripts.map((script, n) => ({ script, n, env: {}, canRun: true, sharesShell }));
    const { setup, test } = recipeFor({ steps, job: { name } }, folderWith(files), {}, {});
    return [...setup, test].map(({ script }) => script.replaceAll('\n', '; '));
  };
  const workflow = (steps) => ({ '.github/workflows/ci.yml': JSON.stringify({ jobs: { test: { steps } } }) });
  const step = (run, at) => ({ run, 'working-directory': at });

  it("keep the folder that an earlier command of GitLab's one shell went to", () =>
    expect(recipe('test', ['cd api && npm ci', 'npm test'], {}, true)).toEqual([
      'cd api && npm ci',
      'cd api; npm test',
    ]));

  it('run in each folder in turn', () => {
    const steps = [step('npm ci', 'lib'), step('npm ci', 'api'), step('npm test', 'api')];
    expect(recipe('test', ['npm ci', 'npm ci', 'npm test'], workflow(steps))).toEqual([
      'cd lib; npm ci',
      'cd api; npm ci',
      'cd api; npm test',
    ]);
  });

  it("run in a matrix's folder, with its lock file", () => {
    const files = { ...workflow([step('npm test', `apps/$\{{ matrix.app }}`)]), 'apps/api/package-lock.json': '{}' };
    expect(recipe('test (20, api)', ['npm test'], files)).toEqual(['cd apps/api; npm ci', 'cd apps/api; npm test']);
  });
});

it("a commit off the default branch is not taken for it, nor a fork's for ours", async () => {
  const repository = new Repository();
  repository.git('update-ref', 'refs/remotes/origin/main', repository.commit('Start', { a: '1' }));
  repository.git('checkout', '--quiet', '-b', 'topic');
  const commit = repository.commit('Change', { a: '2' });
  repository.git('update-ref', 'refs/remotes/stranger/topic', commit);
  repository.git('checkout', '--quiet', 'main');
  const startFor = (job) => startOf(fixingGit(repository.folder), { job: { commit, ...job }, defaultBranch: 'main' });
  expect(await startFor({ branch: '', pullRequest: 0 })).toMatchObject({ commit, isDefault: false });
  expect(await startFor({ branch: 'topic', pullRequest: 4 })).toMatchObject({ isForeign: true });
  repository.git('update-ref', 'refs/remotes/origin/topic', commit);
  expect(await startFor({ branch: 'topic', pullRequest: 4 })).toMatchObject({ isForeign: false });
});

it('a branch named culprit loses no fix', async () => {
  const repository = new Repository();
  const parent = repository.commit('Start', { a: '1' });
  repository.git('branch', 'culprit');
  const change = { stem: 'culprit/fix-1', parent, tree: repository.git('write-tree'), message: 'Fix' };
  expect(await commitOnNewBranch(fixingGit(repository.folder), change)).toMatchObject({ name: 'culprit-fix-1' });
});

it.each([
  'Test Files  1 failed (1)\nTests  1 failed | 2 passed (3)',
  'Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 passed, 3 total',
  'Test Files  1 failed | 1 passed (2)\nTests  2 passed (2)',
])('%j is one failure', (output) =>
  expect(judgeRun({ command: 'npm test', output, exitCode: 1 }).why).toBe('1 test failed.'),
);
