// Usage: npm run bench:event-kills -- [KILLS] [SEED]
// Kills `triage events:FILE` at random moments, several times in each folder, and then lets it run to its end.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Random } from '../src/example/random.ts';
import { CONTENTS } from '../test/support/contents.mjs';
import { FORMATS, plantedStream } from '../test/support/event-streams.ts';

/** More than one batch, so that a kill can fall between two. */
const EVENTS = 60_000;
const TRIES = 3;
const VIEWS = {
  issues: ['issues'],
  lines: ['sql', CONTENTS],
  events: ['sql', 'SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM events'],
  counts: [
    'sql',
    'SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM (SELECT minute, kind, level, sum(events) FROM event_counts GROUP BY ALL)',
  ],
};

const [wanted = 20, seed = 1] = process.argv.slice(2).map(Number);
const random = new Random(seed);
const scratch = mkdtempSync(join(tmpdir(), 'culprit-event-kills-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const [file, data] = [join(scratch, 'stream.jsonl'), join(scratch, 'data')];
const { events } = plantedStream({ seed, events: EVENTS, hours: 72, cycles: true });
writeFileSync(file, `${FORMATS.jsonl(events).join('\n')}\n`);

const TRIAGE = ['triage', `events:${file}`];
const options = { env: { ...process.env, CULPRIT_MODELS: 'none' }, encoding: 'utf8' };
const commandFor = (args) => ['dist/cli.js', ...args, '--json', '--data', data];

function whole(args) {
  const started = performance.now();
  const printed = execFileSync(process.execPath, commandFor(args), options);
  return { printed, ms: performance.now() - started };
}

/** All that a user can see after `disturb` and a whole run, in a folder that was migrated beforehand. */
function outcomeAfter(disturb) {
  rmSync(data, { recursive: true, force: true });
  const openingMs = Math.min(whole(['issues']).ms, whole(['issues']).ms);
  disturb(openingMs);
  const { printed: verdicts, ms } = whole(TRIAGE);
  const views = Object.entries(VIEWS).map(([name, args]) => [name, whole(args).printed]);
  return { ms, seen: { verdicts, ...Object.fromEntries(views) } };
}

const calm = outcomeAfter(() => {});
if (!calm.seen.issues) throw new Error('The undisturbed run raised nothing.');
const totals = { kills: 0, folders: 0, faulty: 0 };

function kill(openingMs) {
  for (let left = TRIES; left > 0; left--) {
    const timeout = Math.ceil(openingMs / 2 + random.fraction() * (calm.ms - openingMs / 2));
    const run = spawnSync(process.execPath, commandFor(TRIAGE), { ...options, timeout, killSignal: 'SIGKILL' });
    if (run.status === 0) return;
    if (run.signal !== 'SIGKILL') throw new Error(`triage ended with ${run.status ?? run.signal}: ${run.stderr}`);
    totals.kills++;
  }
}

for (; totals.kills < wanted; totals.folders++) {
  const { seen } = outcomeAfter(kill);
  const faults = Object.keys(seen).filter((part) => seen[part] !== calm.seen[part]);
  for (const part of faults) console.error(`${part} differ:\n${calm.seen[part]}${seen[part]}`);
  if (faults.length > 0) totals.faulty++;
}
console.log(JSON.stringify(totals));
process.exitCode = totals.faulty > 0 ? 1 : 0;
