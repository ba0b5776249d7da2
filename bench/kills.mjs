// Usage: node bench/kills.mjs [KILLS] [SEED]
// Kills the built command at random moments. Each folder takes several kills, so that recovery is itself cut off.
import { cpSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { seeded } from './incidents/random.mjs';
import { culprit, faultsOf, STAGES, scratch, whole } from './kills/rig.mjs';

const [wanted = 100, seed = 1] = process.argv.slice(2).map(Number);
const TRIES = { migration: 2, triage: 3, investigation: 2 };
const random = seeded(seed);

// Before Node has started, there is nothing to break.
const startMs = (await whole(['--version'], scratch)).ms;
const stageMs = {};
for (const [stage, args] of Object.entries(STAGES)) stageMs[stage] = (await whole(args, join(scratch, 'timed'))).ms;

const kills = { migration: 0, triage: 0, investigation: 0 };
const totals = { folders: 0, faulty: 0 };
while (Object.values(kills).reduce((sum, each) => sum + each) < wanted) {
  const data = join(scratch, `killed-${++totals.folders}`);
  const faults = await faultsOf(data, async (stage) => {
    for (let left = TRIES[stage]; left > 0; left--) {
      const delay = startMs + random.fraction() * (stageMs[stage] - startMs);
      const { status, stderr } = await culprit(STAGES[stage], data, delay);
      if (status === 0) return;
      if (status !== null) throw new Error(`${stage} ended with ${status}: ${stderr.slice(0, 600)}`);
      kills[stage]++;
    }
  });
  if (faults.length > 0) {
    const kept = join(tmpdir(), `culprit-faulty-${seed}-${totals.folders}`);
    cpSync(data, kept, { recursive: true, verbatimSymlinks: true });
    console.error(`${kept}: ${faults.join(', ')}`);
    totals.faulty++;
  }
  rmSync(data, { recursive: true });
}
console.log(JSON.stringify({ kills, ...totals }));
process.exitCode = totals.faulty > 0 ? 1 : 0;
