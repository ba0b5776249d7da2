// Times `culprit triage` on a source from an empty data folder: node bench/triage.mjs SOURCE [RUNS]
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Session } from 'chdb';

const [source, runs = 3] = process.argv.slice(2);
const REPORT_PEAK = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";
const STORED = `SELECT sum(rows) AS lines, sum(bytes_on_disk) AS bytes FROM system.parts
  WHERE active AND database = 'culprit' AND table = 'log_lines'`;

function measure() {
  const data = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
  const cli = ['dist/cli.js', '--json', '--data', data];
  const started = performance.now();
  const run = spawnSync('node', ['--import', REPORT_PEAK, ...cli, 'triage', source], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - started) / 1000;
  if (run.status !== 0) throw new Error(run.stderr);
  const engine = new Session(join(data, 'clickhouse'));
  const { lines, bytes } = JSON.parse(engine.query(STORED, 'JSONEachRow'));
  engine.close();
  rmSync(data, { recursive: true });
  return {
    lines,
    verdicts: run.stdout.split('\n').length - 1,
    seconds: Number(seconds.toFixed(1)),
    linesPerSecond: Math.round(lines / seconds),
    peakMB: Math.round(Number(run.stderr.trim().split('\n').at(-1)) / 1024),
    bytesPerLine: Number((bytes / lines).toFixed(2)),
  };
}

console.table(Array.from({ length: Number(runs) }, measure));
