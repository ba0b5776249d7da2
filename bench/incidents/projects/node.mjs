import { append, change, prepend, swap } from '../edits.mjs';
import { WORKFLOW, workflow } from '../workflow.mjs';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const VERSIONS = { 'money-text': '1.4.0', 'short-id': '3.0.1' };
const source = (name) => `file:../packages/${name}-${VERSIONS[name]}`;
const dependencies = Object.fromEntries(Object.keys(VERSIONS).map((name) => [name, source(name)]));
const locked = Object.entries(VERSIONS).map(([name, version]) => [
  `node_modules/${name}`,
  { version, resolved: source(name) },
]);
const bump = (name, to) => [swap('package.json', VERSIONS[name], to), swap('package-lock.json', VERSIONS[name], to)];
const test = (title, body) => `test('${title}', async () => {\n  ${body}\n});`;
const suite = (module, names, ...tests) => `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { ${names} } = require('../src/${module}');

${tests.join('\n\n')}
`;

export const SHOP = {
  name: 'shop',
  language: 'node',
  packages: {
    'money-text-1.4.0': "exports.format = (cents) => '$' + (cents / 100).toFixed(2);",
    'money-text-2.0.0': "exports.toText = (cents) => '$' + (cents / 100).toFixed(2);",
    'short-id-3.0.1': 'module.exports = (n) => n.toString(36);',
    'short-id-3.0.2': 'module.exports = (n) => Number(n).toString(36);',
  },
  tree: {
    [WORKFLOW]: workflow('tree zip', 'node --version', 'npm ci', 'npm test'),
    '.npmrc': 'install-links=true\naudit=false\nfund=false\n',
    'package.json': json({ name: 'shop', version: '0.9.0', scripts: { test: 'node --test' }, dependencies }),
    'package-lock.json': json({
      name: 'shop',
      lockfileVersion: 3,
      packages: { '': { name: 'shop', dependencies }, ...Object.fromEntries(locked) },
    }),
    'src/numbers.js': 'exports.whole = (amount) => Math.round(amount);\n',
    'src/cart.js': `const { whole } = require('./numbers');

const TAX = 0.19;

exports.total = (items) => whole(items.reduce((sum, item) => sum + item.cents, 0) * (1 + TAX));
exports.shipping = (cents) => (cents >= 5000 ? 0 : 490);
`,
    'src/receipt.js': `const money = require('money-text');
const shortId = require('short-id');

exports.receipt = (order, cents) => shortId(order) + ': ' + money.format(cents);
`,
    'src/coupon.js': `exports.redeem = (coupon) => {
  if (new Date(coupon.until) < new Date()) throw new Error('coupon ' + coupon.code + ' has expired');
  return coupon.percent;
};
`,
    'src/stock.js': `exports.reserve = async (skus, store) => {
  const held = [];
  for (const sku of skus) held.push(await store.hold(sku));
  return held;
};
`,
    'src/backup.js': `const { execFileSync } = require('node:child_process');

exports.pack = (file) => execFileSync('zip', ['-q', '-', file]);
`,
    'test/cart.test.js': suite(
      'cart',
      'shipping, total',
      test('adds tax', 'assert.equal(total([{ cents: 1050 }]), 1250);'),
      test('ships large orders free', 'assert.equal(shipping(5000), 0);'),
    ),
    'test/receipt.test.js': suite(
      'receipt',
      'receipt',
      test('prints a line', "assert.equal(receipt(71, 250), '1z: $2.50');"),
    ),
    'test/coupon.test.js': suite(
      'coupon',
      'redeem',
      test('gives a discount', "assert.equal(redeem({ code: 'SPRING', percent: 10, until: '2026-04-01' }), 10);"),
    ),
    'test/stock.test.js': suite(
      'stock',
      'reserve',
      'const store = { hold: (sku) => new Promise((done) => setTimeout(done, Math.random() * 20, sku)) };',
      test('holds each item', "assert.deepEqual(await reserve(['a', 'b'], store), ['a', 'b']);"),
    ),
    'test/backup.test.js': suite('backup', 'pack', test('packs a file', "assert.ok(pack('package.json').length > 0);")),
  },
  innocents: [
    change('Update dependencies', ...bump('short-id', '3.0.2')),
    change('Prepare the next release', swap('package.json', '0.9.0', '0.10.0')),
    change('Count the items of a cart', append('src/cart.js', 'exports.count = (items) => items.length;')),
    change(
      'Cover the empty cart',
      append('test/cart.test.js', test('is free if empty', 'assert.equal(total([]), 0);')),
    ),
    change('Add a footer', append('src/receipt.js', "exports.footer = () => 'Thank you';")),
    change('Tidy codes', append('src/coupon.js', 'exports.tidy = (code) => code.trim().toUpperCase();')),
    change('Rename a parameter', swap('src/coupon.js', '(coupon) => {', '(offer) => {\n  const coupon = offer;')),
    change('Describe the stock module', prepend('src/stock.js', '// Holds items while the customer pays.')),
    change(
      'Cover an empty order',
      append('test/stock.test.js', test('holds nothing', 'assert.deepEqual(await reserve([], store), []);')),
    ),
    change('Compress harder', swap('src/backup.js', "'-q', ", "'-q', '-9', ")),
    change('Add a clamp', append('src/numbers.js', 'exports.clamp = (n, most) => Math.min(n, most);')),
    change('Add a wish list', append('src/wishes.js', 'exports.add = (list, sku) => [...new Set([...list, sku])];')),
    change('Raise the postage', swap('src/cart.js', '490', '520')),
  ],
};

const rounding = change('Simplify a helper', swap('src/numbers.js', 'Math.round(amount)', 'Math.trunc(amount)'));
const threshold = change('Tidy comparisons', swap('src/cart.js', 'cents >= 5000', 'cents > 5000'));

export const NODE = [
  {
    name: 'renamed-export',
    kind: 'dependency',
    faults: [change('Update dependencies', ...bump('money-text', '2.0.0'))],
  },
  { name: 'no-zip', kind: 'system package', faults: [change('Speed up CI', swap(WORKFLOW, ' zip ', ' '))] },
  {
    name: 'order-of-holds',
    kind: 'race',
    faults: [
      change(
        'Make checkout faster',
        swap(
          'src/stock.js',
          'for (const sku of skus) held.push(await store.hold(sku));',
          'await Promise.all(skus.map(async (sku) => held.push(await store.hold(sku))));',
        ),
      ),
    ],
  },
  { name: 'expired-coupon', kind: 'date', outside: { date: '2026-04-01' } },
  { name: 'rounding', kind: 'code', faults: [rounding] },
  {
    name: 'renamed-helper',
    kind: 'one branch',
    faults: [change('Use clearer names', swap('src/numbers.js', 'exports.whole', 'exports.toCents'))],
  },
  {
    name: 'buffer-warning',
    kind: 'warning',
    setup: [
      append(
        'src/session.js',
        "exports.key = new Buffer(16);\nconsole.error('ERROR: SESSION_SECRET is not set, sessions are INSECURE');",
      ),
      prepend('src/cart.js', "require('./session');"),
    ],
    decoys: [change('Lengthen the key', swap('src/session.js', 'Buffer(16)', 'Buffer(32)'))],
    faults: [threshold],
  },
  {
    name: 'tax-then-receipt',
    kind: 'two causes',
    staggered: true,
    faults: [
      change('Apply the new rules', swap('src/cart.js', '0.19', '0.21')),
      change('Restyle the output', swap('src/receipt.js', "': '", "' - '")),
    ],
  },
].map((incident) => ({ ...incident, project: SHOP }));
