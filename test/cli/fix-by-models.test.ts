import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { folderWith } from '../support/files.ts';
import { BROKEN_TAX, HAS_SANDBOX, SHOP, Shop } from '../support/fixing.ts';
import { call, claudeReply, inTurn, resultsIn, say, serve } from '../support/model-server.ts';

const MEND = ['edit_file', { path: 'tax.js', old: '1 - RATE', new: '1 + RATE' }];
const FINISH = ['finish', { subject: 'Add the tax, fixes #12' }];
const editTest = (old, text) => ['edit_file', { path: 'tax.test.js', old, new: text }];
const beforeRate = (code) => [
  'edit_file',
  { path: 'tax.js', old: 'export const RATE', new: `${code}\nexport const RATE` },
];

/** Runs a fix with this script for the models that write. */
async function fixWith(shop, write, { caps = {}, args = [] } = {}) {
  const { url, requests } = await serve((body) => (body.tools ? write(body) : claudeReply(body, (words) => words[0])));
  const config = join(folderWith({ 'config.json': JSON.stringify({ fix: caps }) }), 'config.json');
  const env = {
    CULPRIT_MODELS: 'anthropic',
    ANTHROPIC_API_KEY: 'key-words',
    MY_SECRET: 'key-words',
    ANTHROPIC_BASE_URL: url,
    CULPRIT_CONFIG: config,
  };
  const fix = await shop.fix(args, env);
  return { ...fix, turns: requests.map(({ body }) => body).filter(({ tools }) => tools) };
}

describe.runIf(HAS_SANDBOX)('a fix by models', () => {
  // On a branch, no revert can stand in for a model that fails.
  const shop = new Shop();
  beforeAll(async () => {
    shop.git('checkout', '--quiet', '-b', 'topic');
    await shop.breakWith();
  });

  it('starts on the mid tier with the right file, moves up after a failure, and is billed', async () => {
    const fix = await fixWith(shop, (body) =>
      /opus/.test(body.model) ? inTurn(MEND, FINISH)(body) : say(body, 'All fixed.'),
    );
    expect(fix).toMatchObject({ status: 0, fixed: true, kind: 'written', branch: 'culprit/fix-1' });
    expect(fix.turns.map(({ model }) => model.split('-')[1])).toEqual(['sonnet', 'sonnet', 'opus', 'opus']);
    expect(JSON.stringify(fix.turns[0].messages)).toMatch(/adds the tax.*<file path=\\"tax.js/);
    expect(shop.git('log', '--format=%s', `topic..${fix.branch}`)).toBe('Add the tax, fixes #\u200b12');
    const costs = await shop.project.json('costs');
    expect(costs.map(({ role }) => role)).toEqual(expect.arrayContaining(['write', 'rework']));
    expect(fix.usd).toBeCloseTo(
      costs.reduce((sum, { usd }) => sum + usd, 0),
      5,
    );
  });

  it.each([
    ['deletes the test', ['run', { command: 'echo > tax.test.js' }]],
    ['skips it', editTest("test('adds", "test.skip('adds")],
    ['expects the wrong value', editTest('12', '8')],
    ['returns before the check', editTest('  assert.equal(withTax(10)', '  return;\n  assert.equal(withTax(10)')],
    ['exits early', beforeRate('process.exit(0);')],
    ['disarms its assertions', beforeRate("import a from 'node:assert';\na.equal = () => {};")],
  ])('is not done if the model %s', async (_, cheat) => {
    const fix = await fixWith(shop, inTurn(cheat, FINISH), { caps: { turns: 2 } });
    expect(fix).toMatchObject({
      status: 1,
      fixed: false,
      branch: expect.toBeOneOf([null, expect.stringContaining('unverified')]),
    });
    expect(fix.tried).toContainEqual(expect.stringContaining('Not accepted'));
  });

  it('gives a model nothing outside the worktree: no file to write, no key and no network', async () => {
    const [outside, before] = [folderWith({ 'private.txt': 'outside-words' }), shop.state];
    const listener = await serve(() => ({}));
    const tries = [
      ['edit_file', { path: join(outside, 'a'), new: 'x' }],
      ['edit_file', { path: '.git', new: 'gitdir: /' }],
      ['run', { command: `ln -s ${outside} out; ln -s ${outside}/b dangling` }],
      ['edit_file', { path: 'out/c', new: 'x' }],
      ['edit_file', { path: 'dangling', new: 'x' }],
      ['read_file', { path: 'out/private.txt' }],
      [
        'edit_file',
        {
          path: 'try.js',
          new: `import fs from 'node:fs';
        for (const path of ${JSON.stringify([join(outside, 'd'), join(shop.repository.folder, 'tax.js'), '.git'])})
          try { fs.writeFileSync(path, 'x'); } catch (error) { console.log(error.code); }
        console.log(Object.values(process.env).some((value) => value.includes('key-' + 'words')) ? 'a key' : 'no key');
        await fetch('${listener.url}').catch(() => console.log('no network'));`,
        },
      ],
      ['run', { command: 'node try.js' }],
      ['run', { command: 'git push origin HEAD' }],
      FINISH,
    ];
    const fix = await fixWith(shop, (body) => (/opus/.test(body.model) ? inTurn(...tries)(body) : say(body, 'No.')), {
      caps: { turns: 12 },
    });
    const results = resultsIn(fix.turns.at(-1));
    expect(results.filter((result) => result.includes('is outside the project'))).toHaveLength(5);
    expect(results.slice(-2)).toEqual([
      expect.stringMatching(/(?:E[A-Z]+\n){3}no key\nno network/),
      expect.stringContaining('waits for a person'),
    ]);
    expect([
      fix.fixed,
      listener.requests,
      ...['a', 'b', 'c', 'd'].filter((name) => existsSync(join(outside, name))),
    ]).toEqual([false, []]);
    expect(shop.state).toEqual(before);
  });

  it.each([
    [{ turns: 11 }, 'cap of 11 turns'],
    [{ usd: 0.3, turns: 999 }, 'cap of $0.3'],
    [{ seconds: 8, turns: 99_999, usd: 9 }, 'cap of 8 seconds'],
  ])('ends a model that goes on for ever at %o', async (caps, why) => {
    const forEver = (body) =>
      caps.seconds && resultsIn(body).length > 0 ? undefined : call(body, 'search', { text: 'RATE' });
    const fix = await fixWith(shop, forEver, { caps });
    expect(fix).toMatchObject({ status: 1, fixed: false, branch: null, why: expect.stringContaining(why) });
    expect(fix.usd).toBeLessThanOrEqual(caps.usd ?? 3);
    expect(shop.git('worktree', 'list').split('\n')).toHaveLength(1);
  });

  it('comes before a revert, which is left if it fails', async () => {
    const main = await new Shop().breakWith();
    expect(await fixWith(main, inTurn(MEND, FINISH))).toMatchObject({ fixed: true, kind: 'written' });
    expect(await fixWith(main, (body) => say(body, 'Done.'))).toMatchObject({ fixed: true, kind: 'revert' });
  });

  it('is unverified if it drops a failing case from a list that is no test file', async () => {
    const cases =
      "import cases from './cases.cjs';\nfor (const [net, gross] of cases) test('taxes ' + net, () => assert.equal(withTax(net), gross));\n";
    const listed = new Shop({
      ...SHOP,
      'tax.test.js': SHOP['tax.test.js'] + cases,
      'cases.cjs': 'module.exports = [];',
    });
    listed.git('checkout', '--quiet', '-b', 'topic');
    await listed.breakWith({ 'tax.js': BROKEN_TAX, 'cases.cjs': 'module.exports = [[5, 7]];' });
    const drop = ['edit_file', { path: 'cases.cjs', old: '[5, 7]', new: '' }];
    const fix = await fixWith(listed, inTurn(MEND, drop, FINISH), { caps: { turns: 3 } });
    expect(fix).toMatchObject({ fixed: false, why: expect.stringContaining('Only 2 tests passed, of the 3') });
  });

  it('is unverified if the failure does not show here', async () => {
    const elsewhere = new Shop();
    await elsewhere.triage(elsewhere.job({ status: 'failed', output: 'Error: RATE is too high in Norway' }));
    const fix = await fixWith(elsewhere, inTurn(['edit_file', { path: 'tax.js', old: '"tax"', new: '"mva"' }], FINISH));
    expect(fix).toMatchObject({
      status: 1,
      fixed: false,
      branch: 'culprit/unverified-1',
      why: expect.stringMatching(/^Unverified/),
    });
  });
});
