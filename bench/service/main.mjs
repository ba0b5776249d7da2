// Usage: .ci/postgres npm run bench:service -- MANIFEST [burst] [storm] [latency]
// The manifest supplies real logs. Without Postgres, only the embedded engines are measured.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { POSTGRES } from '../../test/support/servers.ts';
import { burst } from './burst.mjs';
import { latency } from './latency.mjs';
import { Rig } from './rig.mjs';
import { storm } from './storm.mjs';

const [manifest, ...only] = process.argv.slice(2);
for (const name of Object.keys(process.env))
  if (/^(?:CULPRIT_(?!CACHE)|ANTHROPIC_|GITHUB_|GH_)/.test(name)) delete process.env[name];
const logs = { passed: [], failed: [] };
for (const { status, log } of readFileSync(manifest, 'utf8')
  .trim()
  .split('\n')
  .map((row) => JSON.parse(row)))
  logs[status]?.push(readFileSync(resolve(dirname(manifest), log), 'utf8'));

const runs = [
  ['burst', 0, (rig) => burst(rig, logs)],
  ['burst', 1, (rig) => burst(rig, logs)],
  ['storm', 3, (rig) => storm(rig, { kills: false })],
  ['storm', 3, (rig) => storm(rig, { kills: true })],
  ['latency', 0, (rig) => latency(rig, logs, 0)],
  ['latency', 0, (rig) => latency(rig, logs, 100_000)],
  ['latency', 1, (rig) => latency(rig, logs, 100_000)],
];
const scratch = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
try {
  for (const [name, workers, measure] of runs) {
    if ((workers > 0 && !POSTGRES) || (only.length > 0 && !only.includes(name))) continue;
    const rig = await Rig.open(scratch, workers);
    const result = await measure(rig).finally(() => rig.close());
    console.log(name, workers > 0 ? `on servers, ${workers} working` : 'embedded', JSON.stringify(result));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
