import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cluesIn } from '../../src/loop/files/task.ts';
import { Loop } from '../../src/loop/index.ts';
import { scripted } from '../support/cascade.ts';
import { Repository } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/files.ts';

const SECRET = `ghp_${'a1'.repeat(18)}`;
const SHOP = {
  '.gitignore': 'generated/\n',
  '.env': 'roundPrice=1',
  '.github/workflows/ci.yml': 'runs-on: ubuntu\nnode-version: 18\n',
  'generated/money.js': 'function roundPrice(price) {}',
  'src/money.ts': `export function roundPrice(price) { return Math.floor(price); } // ${SECRET}`,
  'src/cart.ts': 'import { roundPrice } from "./money";\nexport const total = (items) => roundPrice(sum(items));',
  'src/a/index.ts': 'export const handle = () => {};',
  'src/b/index.ts': 'export const handle = () => {};',
  'src/mail.go': 'func (m *Mailer) Deliver() error { return errors.New("the relay refused our greeting twice") }',
  'test/money.test.ts': 'test("roundPrice", () => expect(roundPrice(1.5)).toBe(2));',
  'image.bin': 'roundPrice\0',
};
const pick = async (checkout, task, options) =>
  new Loop({ checkout, data: folderWith(), auditShare: 0, ...options }).files(task, { top: 20 });
const paths = async (...args) => (await pick(...args)).map(({ path }) => path);
const shop = folderWith(SHOP);

test.each([
  ['roundPrice rounds down', 'src/money.ts'],
  ['Prices are rounded wrongly', 'src/money.ts'],
  ['Crash\n    at handle (C:\\ci\\shop\\src\\b\\index.ts:1:4)', 'src/b/index.ts'],
  ['Error: the relay refused our greeting twice', 'src/mail.go'],
  ['Use a newer node-version in ci.yml', '.github/workflows/ci.yml'],
  ['Add a case to test/money.test.ts', 'test/money.test.ts'],
])('"%s" leads to %s', async (task, path) => {
  expect((await paths(shop, task))[0]).toBe(path);
});

test('leaves out what is ignored, binary, secret or behind a link', async () => {
  const folder = folderWith(SHOP);
  symlinkSync(folderWith({ 'money.ts': 'roundPrice' }), join(folder, 'outside'));
  expect((await paths(folder, 'roundPrice')).sort()).toEqual(['src/cart.ts', 'src/money.ts', 'test/money.test.ts']);
  expect(await paths(folderWith(), 'roundPrice')).toEqual([]);
});

test('is not blinded by a .gitignore above the project', async () => {
  const home = folderWith({
    '.gitignore': '*',
    'plain/a.js': 'roundPrice',
    'cloned/a.js': 'roundPrice',
    'cloned/.git/HEAD': '',
  });
  for (const name of ['plain', 'cloned']) expect(await paths(join(home, name), 'roundPrice')).toEqual(['a.js']);
});

test('points at the snippet', async () => {
  const folder = folderWith({ 'money.ts': '// filler\n'.repeat(100) + SHOP['src/money.ts'] });
  expect((await pick(folder, 'roundPrice'))[0].line).toBeGreaterThan(70);
});

test('prefers the file that changed lately', async () => {
  const repository = new Repository();
  repository.commit('Start', SHOP);
  writeFiles(repository.folder, { 'src/b/index.ts': `${SHOP['src/b/index.ts']}\n` });
  expect((await paths(repository.folder, 'handle fails'))[0]).toBe('src/b/index.ts');
});

test('a model reorders redacted snippets, and its failure changes nothing', async () => {
  const cheap = scripted(({ path }) => [path === 'src/cart.ts' ? 2 : 0, 1]);
  expect((await paths(shop, 'The total from roundPrice is off', { cheap }))[0]).toBe('src/cart.ts');
  expect(JSON.stringify(cheap.asked)).toContain('[REDACTED]');
  expect(JSON.stringify(cheap.asked)).not.toContain(SECRET);
  const down = { ask: () => Promise.reject(new Error('down')) };
  expect(await pick(shop, 'roundPrice', { cheap: down })).toEqual(await pick(shop, 'roundPrice'));
});

test('reads the same clues from any text, whatever its line ends', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'grapheme' })), (lines) => {
      expect(cluesIn(lines.join('\r\n')).terms).toEqual(cluesIn(lines.join('\n')).terms);
    }),
  );
});
