// Usage: unshare --map-root-user --mount node bench/full-disk.mjs [FOLDERS] [SEED]
// Fills a tmpfs at a random moment of each stage, tries again with a little room, and then with enough.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { seeded } from './incidents/random.mjs';
import { culprit, isSound, momentIn, STAGES, scratch } from './kills/rig.mjs';

const [folders = 10, seed = 1] = process.argv.slice(2).map(Number);
const MOST_ROOM = 30e6;
const random = seeded(seed);
const disk = join(scratch, 'disk');
const [data, filler] = [join(disk, 'data'), join(disk, 'filler')];

function leaveRoom(bytes) {
  rmSync(filler, { force: true });
  const { bavail, bsize } = statfsSync(disk);
  spawnSync('dd', [
    'if=/dev/zero',
    `of=${filler}`,
    'bs=1M',
    `count=${bavail * bsize - Math.floor(bytes)}`,
    'iflag=count_bytes',
  ]);
}

mkdirSync(disk);
execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=200m', 'tmpfs', disk]);
const stopped = { migration: 0, triage: 0, investigation: 0 };
const totals = { folders, unclear: 0, faulty: 0 };

async function attempt(stage) {
  const { status, stderr } = await culprit(STAGES[stage], data);
  if (status !== 0) stopped[stage]++;
  if (status === 0 || (status === 1 && /The disk .* is full/.test(stderr))) return;
  totals.unclear++;
  console.error(`${stage} ended with ${status}: ${stderr.slice(-500)}`);
}

try {
  for (let folder = 1; folder <= folders; folder++) {
    const disturb = async (stage) => {
      const filling = setTimeout(() => leaveRoom(0), momentIn(stage, random));
      await attempt(stage);
      clearTimeout(filling);
      leaveRoom(random.fraction() ** 4 * MOST_ROOM);
      await attempt(stage);
      rmSync(filler);
    };
    if (!(await isSound(data, disturb))) totals.faulty++;
  }
} finally {
  execFileSync('umount', [disk]);
}
console.log(JSON.stringify({ stopped, ...totals }));
process.exitCode = totals.faulty + totals.unclear > 0 ? 1 : 0;
