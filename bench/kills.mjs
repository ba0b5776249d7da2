// Usage: node bench/kills.mjs [KILLS] [SEED]
// Kills the built command at random moments. Each folder takes several kills, so that recovery is itself cut off.
import { join } from 'node:path';
import { seeded } from './incidents/random.mjs';
import { culprit, isSound, momentIn, STAGES, scratch } from './kills/rig.mjs';

const [wanted = 100, seed = 1] = process.argv.slice(2).map(Number);
const TRIES = { migration: 3, triage: 4, investigation: 2 };
const random = seeded(seed);
const data = join(scratch, 'killed');
const kills = { migration: 0, triage: 0, investigation: 0 };

async function disturb(stage) {
  for (let left = TRIES[stage]; left > 0; left--) {
    const { status, stderr } = await culprit(STAGES[stage], data, momentIn(stage, random));
    if (status === 0) return;
    if (status !== null) throw new Error(`${stage} ended with ${status}: ${stderr.slice(0, 600)}`);
    kills[stage]++;
  }
}

const totals = { folders: 0, faulty: 0 };
for (; Object.values(kills).reduce((sum, each) => sum + each) < wanted; totals.folders++)
  if (!(await isSound(data, disturb))) totals.faulty++;
console.log(JSON.stringify({ kills, ...totals }));
process.exitCode = totals.faulty > 0 ? 1 : 0;
