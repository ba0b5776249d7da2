// Written after the ranking was fixed on the other incidents, and never tuned on: node bench/incidents.mjs --only later
// There, the guilty commit always rewrites a line, and most innocent ones only add. Here that is no guide.
import { append, change, swap } from './edits.mjs';
import { GATEWAY } from './projects/go.mjs';
import { HOTEL } from './projects/java.mjs';
import { SHOP } from './projects/node.mjs';
import { BLOG } from './projects/python.mjs';
import { METER } from './projects/rust.mjs';
import { WORKFLOW } from './workflow.mjs';

const hotel = (name) => `src/main/java/com/example/hotel/${name}.java`;

export const LATER = [
  {
    project: SHOP,
    name: 'new-guard',
    kind: 'code',
    faults: [
      change(
        'Check inputs',
        swap(
          'src/coupon.js',
          '  return coupon',
          "  if (!coupon.owner) throw new Error('nobody owns this');\n  return coupon",
        ),
      ),
    ],
  },
  {
    project: SHOP,
    name: 'missing-file',
    kind: 'one branch',
    faults: [change('Start on invoices', append('src/receipt.js', "exports.invoice = require('./invoice');"))],
  },
  {
    project: SHOP,
    name: 'beside-a-refactoring',
    kind: 'code',
    decoys: [
      change('Shorten names', swap('src/cart.js', '(sum, item) => sum + item.cents', '(n, it) => n + it.cents')),
    ],
    faults: [change('Apply the new rules', swap('src/cart.js', '0.19', '0.07'))],
  },
  {
    project: BLOG,
    name: 'wrong-new-test',
    kind: 'code',
    once: true,
    faults: [
      change(
        'Cover full pages',
        append('tests/test_paging.py', '\n\ndef test_full_page():\n    assert pages(10) == 2'),
      ),
    ],
  },
  {
    project: BLOG,
    name: 'dropped-requirement',
    kind: 'dependency',
    faults: [change('Slim down', swap('requirements.txt', 'urlwords==1.2.0\n', ''))],
  },
  {
    project: BLOG,
    name: 'broken-data-file',
    kind: 'code',
    faults: [change('Reword the menu', swap('locale/de.po', '"Start"', '"Anfang"'))],
  },
  {
    project: GATEWAY,
    name: 'deleted-line',
    kind: 'code',
    faults: [change('Drop dead code', swap('health/health.go', ' up.Store(true);', ''))],
  },
  {
    project: GATEWAY,
    name: 'declared-twice',
    kind: 'code',
    once: true,
    faults: [
      change(
        'Add default limits',
        append('limits/defaults.go', 'package limits\n\nfunc Body() int { return 1 << 20 }'),
      ),
    ],
  },
  {
    project: METER,
    name: 'warnings-denied',
    kind: 'code',
    setup: [append('src/units.rs', '\nfn legacy_factor() -> u32 {\n    3\n}')],
    faults: [change('Be stricter', swap(WORKFLOW, 'run: cargo test', 'run: RUSTFLAGS=-Dwarnings cargo test'))],
  },
  {
    project: METER,
    name: 'date-beside-a-refactoring',
    kind: 'date',
    decoys: [
      change(
        'Use a shorter call',
        swap('src/licence.rs', 'SystemTime::now().duration_since(UNIX_EPOCH)', 'SystemTime::elapsed(&UNIX_EPOCH)'),
      ),
    ],
    outside: { date: '2026-06-01' },
  },
  {
    project: HOTEL,
    name: 'early-return',
    kind: 'one branch',
    faults: [
      change(
        'Offer a weekend deal',
        swap(hotel('Rates'), '    return night(', '    if (nights == 2) return 199;\n    return night('),
      ),
    ],
  },
].map((incident) => ({ ...incident, name: `later-${incident.name}` }));
