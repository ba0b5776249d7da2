import { describe, expect, it } from 'vitest';
import { cluesOf } from '../../src/investigate/clues.ts';
import { outsideSignOf } from '../../src/investigate/outside.ts';
import { packagesChangedBy } from '../../src/investigate/packages.ts';
import { surveyOf } from '../../src/investigate/survey.ts';
import { rankSuspects } from '../../src/investigate/suspects.ts';
import { Checkout } from '../../src/sources/git.ts';
import { Repository } from '../support/cli.ts';

const START = {
  'test_door.py': 'from door import opens\n\ndef test_opens():\n    assert opens()\n',
  'door.py': 'import keyring\nfrom lock import turns\n\ndef opens():\n    return turns(keyring.key())\n',
  'lock.py': 'def turns(key):\n    return key > SETTINGS["pin_count"]\n\ndef oil():\n    return 1\n',
  'settings.toml': 'pin_count = 5\ncolour = "red"\n',
  'poetry.lock': 'name = "keyring"\nversion = "1.0"\n\nname = "paint"\nversion = "2.0"\n',
  '.github/workflows/ci.yml': 'runs-on: ubuntu-22.04\nrun: apt-get install pkgconf\n',
};
const FAILED = 'test_door.py:4: AssertionError';
const symptom = (text) => ({ kind: 'error', title: text, step: '', lines: [{ n: 1, text }] });

/** Each commit is `[path, from, to]`, under its subject. */
async function suspectsAmong(edits, { error = FAILED, differences = [], inDoubt = false } = {}) {
  const repository = new Repository();
  const files = { ...START };
  const good = repository.commit('Start', files);
  let bad = good;
  for (const [subject, [path, from, to]] of Object.entries(edits)) {
    files[path] = files[path].replace(from, to);
    bad = repository.commit(subject, files);
  }
  const checkout = await Checkout.open(repository.folder);
  const commits = await checkout.between(good, bad);
  const survey = await surveyOf(checkout, bad, commits, [symptom(error)]);
  return rankSuspects(commits, cluesOf([symptom(error)]), { ...survey, differences, inDoubt });
}

const INNOCENT = {
  comment: ['door.py', /^/, '# Opens the door.\n'],
  'another test': ['test_door.py', /$/, '\ndef test_other():\n    assert 1\n'],
  'another function': ['lock.py', 'return 1', 'return 2'],
  'another setting': ['settings.toml', 'red', 'blue'],
  'another package': ['poetry.lock', '2.0', '2.1'],
};

describe('suspects', () => {
  it.each([
    ['changes turns in lock.py', ['lock.py', 'key >', 'key <']],
    ['removes turns from lock.py', ['lock.py', 'def turns', 'def rotates']],
    ['changes pin_count in settings.toml', ['settings.toml', '5', '6']],
    ['changes the version of keyring', ['poetry.lock', '1.0', '1.1']],
    ['changes test_opens in test_door.py', ['test_door.py', 'assert opens', 'assert not opens']],
  ])('follow the failing code to a commit that %s', async (why, guilty) => {
    expect(await suspectsAmong({ guilty, ...INNOCENT })).toMatchObject([
      { subject: 'guilty', why: expect.stringContaining(why) },
    ]);
  });

  it('leave out comments and new code that the failing code does not use', async () => {
    expect(await suspectsAmong(INNOCENT)).toEqual([]);
  });

  it('need more than a shared file where something else may be the cause', async () => {
    const edits = { near: ['test_door.py', 'import opens', 'import opens, shuts'] };
    expect(await suspectsAmong(edits)).toHaveLength(1);
    expect(await suspectsAmong(edits, { inDoubt: true })).toEqual([]);
  });

  it('include the commit that sets what failing jobs differ in', async () => {
    const guilty = ['.github/workflows/ci.yml', '22.04', '24.04'];
    const differences = [{ fact: 'image', failing: 'ubuntu-24.04' }];
    expect(await suspectsAmong({ guilty, ...INNOCENT }, { differences, inDoubt: true })).toMatchObject([
      { subject: 'guilty' },
    ]);
  });

  it('know the package of a program that could not be run', async () => {
    const guilty = ['.github/workflows/ci.yml', 'pkgconf', 'git'];
    const error = 'could not run pkg-config: Os { code: 2, kind: NotFound }';
    expect(await suspectsAmong({ guilty, ...INNOCENT }, { error })).toMatchObject([{ subject: 'guilty' }]);
  });
});

describe('packagesChangedBy', () => {
  it.each([
    ['+    "@acme/ui": "^2.0.0",', '@acme/ui'],
    ['     "node_modules/@acme/ui": {\n+      "version": "2.0.0",', '@acme/ui'],
    [' left-pad@^1.0.0:\n+  version "1.3.0"', 'left-pad'],
    ['+requests[socks]>=2.31', 'requests'],
    ['+\texample.com/yaml/v3 v3.0.1', 'example.com/yaml/v3'],
    ['+serde = { version = "1.0" }', 'serde'],
    ['   <artifactId>guava</artifactId>\n+  <version>33</version>', 'guava'],
    ["+  implementation 'com.google:guava:33.0'", 'guava'],
    ['+    rake (13.0.6)', 'rake'],
  ])('reads %j', (patch, name) => expect(packagesChangedBy(patch)).toEqual([name]));
});

describe('outsideSignOf', () => {
  const bracket = { lastGood: { time: Date.parse('2026-12-31') }, firstBad: { time: Date.parse('2027-01-01') } };
  const commit = (from, to) => ({ files: [{ path: 'a', removed: [from], added: [to] }] });

  it.each(['Error: certificate has expired', "assert '2027' == '2026'"])('takes %j to depend on the date', (text) => {
    const sign = outsideSignOf([symptom(text)], bracket);
    expect(sign.admits(commit('a = b', 'a = c'))).toBe(false);
    expect(sign.admits(commit('ttl = 60', 'ttl = 0'))).toBe(true);
  });

  it('blames no bump for an index that lists no version at all', () => {
    const sign = outsideSignOf([symptom('Could not find a version for a==2 (from versions: none)')], bracket);
    expect(sign.admits(commit('a==1', 'a==2'))).toBe(false);
  });

  it('sees none in an ordinary error', () => {
    expect(outsideSignOf([symptom(FAILED)], bracket)).toBeUndefined();
  });
});
