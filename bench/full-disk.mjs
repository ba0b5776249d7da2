// Usage: unshare --map-root-user --mount node bench/full-disk.mjs [ROUNDS] [SEED]
// Runs each stage on a tmpfs with a random amount of room left, then makes room and runs it again.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { seeded } from './incidents/random.mjs';
import { culprit, faultsOf, STAGES, scratch } from './kills/rig.mjs';

const [rounds = 10, seed = 1] = process.argv.slice(2).map(Number);
/** A little more than each stage needs. */
const MOST_ROOM = { migration: 45e6, triage: 16e6, investigation: 1e5 };
const PLENTY = 1e9;
const random = seeded(seed);
const disk = join(scratch, 'disk');
const data = join(disk, 'data');

function leaveRoom(bytes) {
  const { blocks, bfree, bsize } = statfsSync(disk);
  execFileSync('mount', ['-o', `remount,size=${(blocks - bfree) * bsize + Math.ceil(bytes)}`, disk]);
}

mkdirSync(disk);
execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${PLENTY}`, 'tmpfs', disk]);
const stopped = { migration: 0, triage: 0, investigation: 0 };
const totals = { folders: rounds, unclear: 0, faulty: 0 };
try {
  for (let round = 1; round <= rounds; round++) {
    const faults = await faultsOf(data, async (stage) => {
      // The second try finds the disk as full as the first left it, as a user's would.
      leaveRoom(1 + random.fraction() ** 2 * MOST_ROOM[stage]);
      for (let left = 2; left > 0; left--) {
        const { status, stderr } = await culprit(STAGES[stage], data);
        if (status === 0) break;
        stopped[stage]++;
        if (status === 1 && /The disk .* is full/.test(stderr)) continue;
        totals.unclear++;
        console.error(`${stage} ended with ${status}: ${stderr.slice(-500)}`);
      }
      leaveRoom(PLENTY);
      if (stage === 'migration') await culprit(STAGES.migration, data);
    });
    if (faults.length > 0) {
      const kept = join(tmpdir(), `culprit-faulty-disk-${seed}-${round}`);
      cpSync(data, kept, { recursive: true, verbatimSymlinks: true });
      console.error(`${kept}: ${faults.join(', ')}`);
      totals.faulty++;
    }
    rmSync(data, { recursive: true });
  }
} finally {
  execFileSync('umount', [disk]);
}
console.log(JSON.stringify({ stopped, ...totals }));
process.exitCode = totals.faulty + totals.unclear > 0 ? 1 : 0;
