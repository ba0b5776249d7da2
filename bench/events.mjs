// Plants five new kinds and one surge late in 100,000 routine events, and counts what the built command raises.
// Usage: npm run bench:events -- [--seeds 301,302] [--only NAME]
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Random } from '../src/example/random.ts';
import { openStore } from '../src/store/store.ts';
import { FORMATS, plantedStream, score } from '../test/support/event-streams.ts';

const EVENTS = 100_000;
const SHAPES = {
  'steady, 3 hours': { hours: 3 },
  'office hours, 14 days': { hours: 14 * 24, cycles: true },
  'bursts, 3 days': { hours: 72, bursts: true, cycles: true },
  'machines, 5 minutes, syslog': { hours: 1 / 12, vocabulary: 'machines', format: 'log' },
  'machines, 60 days, CSV, newest first': {
    hours: 60 * 24,
    vocabulary: 'machines',
    cycles: true,
    format: 'csv',
    order: 'reversed',
  },
  'machines, 1 day, bursts, shuffled': {
    hours: 24,
    vocabulary: 'machines',
    bursts: true,
    cycles: true,
    order: 'shuffled',
  },
  'long tail, 7 days, read 4 times as it grows': { hours: 7 * 24, cycles: true, tail: 60, reads: [0.5, 0.7, 0.9, 1] },
  'cold start: 3 hours, read 5 times from its first 1%': { hours: 3, reads: [0.01, 0.03, 0.1, 0.3, 1] },
};

const { values } = parseArgs({
  options: { seeds: { type: 'string', default: '301,302,303' }, only: { type: 'string' } },
});

function ordered(events, order, seed) {
  if (order !== 'shuffled') return order === 'reversed' ? events.toReversed() : events;
  const random = new Random(seed);
  return events
    .map((event) => [random.fraction(), event])
    .sort(([a], [b]) => a - b)
    .map(([, event]) => event);
}

async function resultsIn(data) {
  const store = await openStore(data, { holder: 'the benchmark', timeoutMs: 0 });
  try {
    const rows = await (await store.postgres()).query('SELECT finding FROM issues');
    const [{ stored }] = await store.clickhouse.rows('SELECT count() AS stored FROM log_lines');
    return { findings: rows.map(({ finding }) => finding), stored };
  } finally {
    await store.close();
  }
}

async function trial({ format = 'jsonl', order, reads = [1], ...shape }, seed) {
  const folder = mkdtempSync(join(tmpdir(), 'culprit-events-'));
  try {
    const stream = plantedStream({ ...shape, seed, events: EVENTS });
    const lines = FORMATS[format](ordered(stream.events, order, seed));
    const file = join(folder, `stream.${format}`);
    let [written, seconds] = [0, 0];
    for (const share of reads) {
      const until = Math.round(lines.length * share);
      appendFileSync(file, `${lines.slice(written, until).join('\n')}\n`);
      written = until;
      const started = performance.now();
      execFileSync(process.execPath, ['dist/cli.js', 'triage', `events:${file}`, '--data', join(folder, 'data')], {
        env: { ...process.env, CULPRIT_MODELS: 'none' },
      });
      seconds = (performance.now() - started) / 1000;
    }
    const { findings, stored } = await resultsIn(join(folder, 'data'));
    return {
      ...score(stream, findings),
      planted: stream.planted.length,
      extra: stored - stream.events.length,
      seconds,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

console.log(
  '| stream | planted raised | routine raised | raised twice | events lost or doubled | seconds |\n|---|---|---|---|---|---|',
);
for (const [name, shape] of Object.entries(SHAPES).filter(([each]) => new RegExp(values.only ?? '').test(each))) {
  const trials = [];
  for (const seed of values.seeds.split(',')) {
    const result = await trial(shape, Number(seed));
    for (const fault of ['missed', 'routine', 'doubled'])
      for (const what of result[fault]) console.error(`  ${name}, seed ${seed}, ${fault}: ${what}`);
    trials.push(result);
  }
  const sum = (of) => trials.reduce((all, each) => all + of(each), 0);
  const planted = sum((each) => each.planted);
  const cells = [
    `${planted - sum(({ missed }) => missed.length)} of ${planted}`,
    sum(({ routine }) => routine.length),
    sum(({ doubled }) => doubled.length),
    sum(({ extra }) => Math.abs(extra)),
    (sum(({ seconds }) => seconds) / trials.length).toFixed(1),
  ];
  console.log(`| ${name} | ${cells.join(' | ')} |`);
}
