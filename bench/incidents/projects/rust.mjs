import { append, change, prepend, swap } from '../edits.mjs';
import { WORKFLOW, workflow } from '../workflow.mjs';

const fn = (signature, body) => `\npub fn ${signature} {\n    ${body}\n}`;
const test = (name, body) => `\n#[test]\nfn ${name}() {\n    ${body}\n}`;
const locked = (name, version) =>
  `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\n`;

export const METER = {
  name: 'meter',
  language: 'rust',
  packages: {
    'csvline-0.5.0': fn('fields(line: &str) -> Vec<&str>', "line.split(',').map(str::trim).collect()"),
    'csvline-0.5.3': fn('fields(line: &str) -> Vec<&str>', "line.split(',').collect()"),
    'tinyhash-1.0.0': fn('of(text: &str) -> usize', 'text.len()'),
    'tinyhash-1.0.1': fn('of(text: &str) -> usize', 'text.as_bytes().len()'),
  },
  tree: {
    [WORKFLOW]: workflow(
      'tree pkgconf',
      'rustc --version',
      'curl -fsS https://files.example.com/tariffs.csv -o tariffs.csv',
      'cargo test --locked',
    ),
    'Cargo.toml':
      '[package]\nname = "meter"\nversion = "0.2.0"\nedition = "2021"\n\n[dependencies]\ncsvline = "0.5"\ntinyhash = "1"\n',
    'Cargo.lock': [
      'version = 4\n',
      locked('csvline', '0.5.0'),
      '[[package]]\nname = "meter"\nversion = "0.2.0"\ndependencies = [\n "csvline",\n "tinyhash",\n]\n',
      locked('tinyhash', '1.0.0'),
    ].join('\n'),
    'build.rs': `fn main() {
    std::process::Command::new("pkg-config").arg("--version").output().expect("could not run pkg-config");
}
`,
    'src/lib.rs': 'pub mod bill;\npub mod import;\npub mod licence;\npub mod poll;\npub mod units;\n',
    'src/units.rs': `${fn('kwh(watt_hours: u32) -> u32', 'watt_hours / 1000')}\n`,
    'src/bill.rs': `use crate::units;\n\nconst BASE: u32 = 500;\n${fn('cents(watt_hours: u32) -> u32', 'BASE + units::kwh(watt_hours) * 30')}\n`,
    'src/import.rs': `${fn('reading(line: &str) -> u32', 'csvline::fields(line)[1].parse().unwrap()')}
${fn('key(line: &str) -> usize', 'tinyhash::of(line)')}
`,
    'src/licence.rs': `use std::time::{SystemTime, UNIX_EPOCH};
${fn('is_valid(until: u64) -> bool', 'SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() < until')}
`,
    'src/poll.rs': `use std::{sync::mpsc, thread};

pub fn all(meters: &[u32], read: fn(u32) -> u32) -> Vec<u32> {
    let (sender, results) = mpsc::channel();
    for &meter in meters {
        let sender = sender.clone();
        thread::spawn(move || sender.send(read(meter)).unwrap()).join().unwrap();
    }
    drop(sender);
    results.iter().collect()
}
`,
    'tests/meter.rs': `use meter::*;
use std::hash::{BuildHasher, RandomState};

fn slowly(meter: u32) -> u32 {
    std::thread::sleep(std::time::Duration::from_millis(RandomState::new().hash_one(meter) % 20));
    meter
}
${test('bills_a_month', 'assert_eq!(bill::cents(2500), 560);')}
${test('imports_a_row', 'assert_eq!(import::reading("kitchen, 42"), 42);')}
${test('accepts_a_licence', 'assert!(licence::is_valid(1_780_272_000));')}
${test('polls_each_meter', 'assert_eq!(poll::all(&[1, 2], slowly), [1, 2]);')}
`,
  },
  innocents: [
    change('Refresh the lock file', swap('Cargo.lock', '"1.0.0"', '"1.0.1"')),
    change('Describe the crate', swap('Cargo.toml', 'edition =', 'description = "Reads meters"\nedition =')),
    change('Add megawatt hours', append('src/units.rs', fn('mwh(watt_hours: u32) -> u32', 'watt_hours / 1_000_000'))),
    change('Add a late fee', append('src/bill.rs', fn('late_fee(days: u32) -> u32', 'days * 10'))),
    change('Cover an idle month', append('tests/meter.rs', test('bills_the_base', 'assert!(bill::cents(0) > 0);'))),
    change('Cover keys', append('tests/meter.rs', test('keys_a_row', 'assert_eq!(import::key("ab"), 2);'))),
    change('Spot comments', append('src/import.rs', fn('is_comment(line: &str) -> bool', "line.starts_with('#')"))),
    change('Describe licences', prepend('src/licence.rs', '//! Licences end at a time given in seconds.')),
    change('Name the trial period', append('src/licence.rs', '\npub const TRIAL_DAYS: u64 = 30;')),
    change('Name the interval', append('src/poll.rs', '\npub const EVERY_SECONDS: u64 = 60;')),
    change(
      'Rebuild less often',
      swap('build.rs', 'fn main() {', 'fn main() {\n    println!("cargo:rerun-if-changed=build.rs");'),
    ),
    change(
      'Add alerts',
      append('src/lib.rs', 'pub mod alert;'),
      append('src/alert.rs', fn('is_high(kwh: u32) -> bool', 'kwh > 900')),
    ),
  ],
};

const lockFile = change('Refresh the lock file', swap('Cargo.lock', '"0.5.0"', '"0.5.3"'));

export const RUST = [
  { name: 'untrimmed-fields', kind: 'dependency', faults: [lockFile] },
  {
    name: 'no-pkgconf',
    kind: 'system package',
    faults: [change('Shorten the setup', swap(WORKFLOW, ' pkgconf ', ' '))],
  },
  {
    name: 'unjoined-threads',
    kind: 'race',
    faults: [change('Cut the waiting', swap('src/poll.rs', '.join().unwrap();', ';'))],
  },
  { name: 'download-503', kind: 'outage', outside: { host: 503 } },
  { name: 'licence-ends', kind: 'date', outside: { date: '2026-06-01' }, nightly: true },
  {
    name: 'wider-type',
    kind: 'code',
    once: true,
    faults: [
      change(
        'Allow for large sites',
        swap('src/units.rs', 'kwh(watt_hours: u32) -> u32', 'kwh(watt_hours: u64) -> u64'),
      ),
    ],
  },
  {
    name: 'rounds-up',
    kind: 'one branch',
    faults: [change('Match the contract', swap('src/units.rs', 'watt_hours / 1000\n', 'watt_hours.div_ceil(1000)\n'))],
  },
  {
    name: 'base-then-lock',
    kind: 'two causes',
    staggered: true,
    faults: [change('Apply the spring prices', swap('src/bill.rs', '= 500', '= 550')), lockFile],
  },
].map((incident) => ({ ...incident, project: METER }));
