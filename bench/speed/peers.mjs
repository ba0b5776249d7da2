import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { median } from '../loop/support.mjs';
import { CLI, dataSet, inTurns, newFolder, node, rounded, sizeOf, triage, withEngine } from './support.mjs';

/** One miner slows as its templates grow, so stopping it early only flatters it. */
const PATIENCE_SECONDS = '60';

export async function drain() {
  const runs = [];
  for (const _ of [1, 2, 3]) runs.push(await triage(join(dataSet('actions'), 'jobs.jsonl')));
  const folder = newFolder();
  const { lines, bytesPerLine } = await withEngine(runs[0].data, (query) => {
    query(
      `SELECT concat(job_id, '\t', text) FROM log_lines ORDER BY repo, job_id, n INTO OUTFILE '${folder}/lines' FORMAT LineAsString`,
    );
    return query(sizeOf('log_lines'))[0];
  });
  const ours = lines / (median(runs.map(({ ms }) => ms)) / 1000);
  console.table([{ lines, bytesPerLine: rounded(bytesPerLine), peakMB: median(runs.map(({ peakMB }) => peakMB)) }]);
  execFileSync('python3', ['-m', 'venv', folder]);
  execFileSync(`${folder}/bin/pip`, ['install', '--quiet', 'drain3==0.9.11'], { stdio: 'ignore' });
  const row = (rate) => ({ linesPerSecond: rounded(rate), culpritIsFasterBy: rounded(ours / rate) });
  const mine = (mode) =>
    row(
      Number(execFileSync(`${folder}/bin/python`, ['bench/speed/drain.py', `${folder}/lines`, mode, PATIENCE_SECONDS])),
    );
  console.table({ culprit: row(ours), 'Drain3, one miner': mine('one'), 'Drain3, a miner for each log': mine('each') });
}

export async function start() {
  const set = dataSet('actions');
  const logs = readdirSync(set).flatMap((name) => (name.endsWith('.log') ? join(set, name) : []));
  const log = logs.sort((a, b) => statSync(a).size - statSync(b).size)[logs.length >> 1];
  const { data } = await triage(join(set, 'jobs.jsonl'));
  const commands = {
    'node -e ""': ['-e', ''],
    'explain, the median log': [CLI, 'explain', log],
    issues: [CLI, 'issues', '--data', data],
  };
  const times = await inTurns(
    Object.values(commands).map((args) => () => node(args)),
    21,
  );
  console.table(
    Object.keys(commands).map((name, at) => ({
      name,
      ms: rounded(times[at]),
      timesBare: rounded(times[at] / times[0]),
    })),
  );
}
