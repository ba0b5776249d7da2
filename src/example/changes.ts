import { type Files, WORKFLOW } from './assets.ts';
import type { Random } from './random.ts';

export interface Change {
  readonly message: string;
  /** The files that it adds or rewrites. */
  readonly files: Files;
}

export const LOCK_FILE = 'package-lock.json';

const AREAS = ['cart', 'checkout', 'coupons', 'invoices', 'returns', 'reviews', 'search', 'shipping'] as const;
const SETTINGS = ['page size', 'retry limit', 'batch size', 'cache lifetime', 'rate limit'] as const;
const COLORS = ['black', 'blue', 'green', 'grey', 'red', 'white', 'yellow'] as const;
const ITEMS = ['apron', 'bottle', 'cap', 'hoodie', 'mug', 'notebook', 'scarf', 'tote'] as const;

export function firstChange(project: Files): Change {
  return { message: 'Import the shop', files: { ...project, [LOCK_FILE]: lockFile('1.3.2') } };
}

/** Everyday work that has no effect on CI. */
export function routineChange(tree: Files, random: Random): Change {
  if (random.chance(0.4)) {
    const item = `${random.pick(COLORS)} ${random.pick(ITEMS)}`;
    const path = `catalog/${item.replace(' ', '-')}.json`;
    const text = json({ name: item, cents: random.integer(5, 60) * 100 - 1 });
    if (text === tree[path]) return routineChange(tree, random);
    const message = path in tree ? `Change the price of the ${item}` : `Add the ${item} to the catalog`;
    return { message, files: { [path]: text } };
  }
  const area = random.pick(AREAS);
  const setting = random.pick(SETTINGS);
  const path = `config/${area}.json`;
  const settings: Record<string, number> = JSON.parse(tree[path] ?? '{}');
  const key = setting.replace(' ', '_');
  const old = settings[key];
  const value = random.integer(2, 90);
  if (value === old) return routineChange(tree, random);
  const verb = old === undefined ? 'Set' : value > old ? 'Raise' : 'Lower';
  return {
    message: `${verb} the ${setting} of ${area} to ${value}`,
    files: { [path]: json({ ...settings, [key]: value }) },
  };
}

export function bumpLockFile(): Change {
  return { message: 'Bump @acme/barcode from 1.3.2 to 1.4.0', files: { [LOCK_FILE]: lockFile('1.4.0') } };
}

/** The cause of the outage: one line of the workflow, among the files of a migration. */
export function migrateOrders(tree: Files): Change {
  return {
    message: 'Migrate the orders table to bigint ids\n\nThe sequence will pass 2^31 this summer.',
    files: {
      'migrations/002-bigint-order-ids.sql': [
        'ALTER TABLE order_items ALTER COLUMN order_id TYPE bigint;',
        'ALTER TABLE orders ALTER COLUMN id TYPE bigint;',
        'ALTER SEQUENCE orders_id_seq AS bigint;\n',
      ].join('\n'),
      'scripts/migrate.sh': '#!/bin/sh\nexec psql "$DATABASE_URL" --single-transaction --file "$1"\n',
      'docs/database.md': '# Database\n\nOrder ids are 64-bit. Apply a migration with `sh scripts/migrate.sh FILE`.\n',
      ...edit(tree, 'src/shop.js', 'Number(text)', 'BigInt(text)'),
      ...edit(tree, WORKFLOW, 'build-essential sqlite3', 'postgresql-client'),
    },
  };
}

export function raiseTimeout(tree: Files): Change {
  return {
    message: 'Give the test jobs 20 minutes',
    files: edit(tree, WORKFLOW, 'timeout-minutes: 15', 'timeout-minutes: 20'),
  };
}

export function rewordBanner(): Change {
  return {
    message: 'Reword the banner to make free shipping clearer',
    files: { 'content/banner.md': 'Orders over $50 ship free.\n' },
  };
}

function edit(tree: Files, path: string, from: string, to: string): Files {
  const text = tree[path];
  if (!text?.includes(from)) throw new Error(`The example's ${path} does not contain "${from}"`);
  return { [path]: text.replace(from, to) };
}

function lockFile(version: string): string {
  const resolved = `https://registry.example.com/@acme/barcode/-/barcode-${version}.tgz`;
  return json({
    name: 'shop',
    version: '1.0.0',
    lockfileVersion: 3,
    packages: {
      '': { name: 'shop', version: '1.0.0', dependencies: { '@acme/barcode': '^1.3.0' } },
      'node_modules/@acme/barcode': { version, resolved, hasInstallScript: true },
    },
  });
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
