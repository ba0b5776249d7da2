import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { formatterIn } from '../../src/fix/formatter.ts';
import { hunksAgainst, treeWith } from '../../src/fix/git/hunks.ts';
import { Worktree } from '../../src/fix/git/worktree.ts';
import { fewest } from '../../src/fix/revert.ts';
import { Repository } from '../support/cli.ts';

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
  ['npm test', undefined],
])('%j is mended by %j', (script, expected) => expect(formatterIn(script, [])).toBe(expected));
