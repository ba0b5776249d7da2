import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { median } from '../loop/support.mjs';

export const CLI = resolve('dist/cli.js');
const REPORT_PEAK = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

export const scratch = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
writeFileSync(join(scratch, 'config.json'), '{}');
Object.assign(process.env, { CULPRIT_MODELS: 'none', CULPRIT_CONFIG: join(scratch, 'config.json') });

export const newFolder = () => mkdtempSync(join(scratch, 'f-'));
export const dataSet = (name) => execFileSync('../shared/data/unpack', [name], { encoding: 'utf8' }).trim();
export const jsonLines = (rows) => rows.map((row) => JSON.stringify(row)).join('\n');
export const rounded = (number) => Number(number.toPrecision(3));

export function node(args, input = '') {
  return new Promise((done, fail) => {
    const child = execFile(process.execPath, args, { cwd: scratch, maxBuffer: 2 ** 30 }, (error, stdout, stderr) =>
      error ? fail(error) : done({ stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

export async function msOf(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median time of each, run in turns so that all meet the same noise. */
export async function inTurns(works, rounds) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [at, work] of works.entries()) times[at].push(await msOf(() => work(round)));
  return times.map(median);
}

/** Triages into an empty data folder. */
export async function triage(source) {
  const data = newFolder();
  let printed;
  const ms = await msOf(async () => {
    printed = await node(['--import', REPORT_PEAK, CLI, 'triage', source, '--json', '--data', data]);
  });
  const verdicts = printed.stdout.trim().split('\n').map(JSON.parse);
  return { data, ms, verdicts, peakMB: Math.round(Number(printed.stderr.trim().split('\n').at(-1)) / 1024) };
}

export async function withEngine(data, work) {
  const { Session } = await import('chdb');
  const engine = new Session(join(data, 'clickhouse'));
  try {
    engine.query('USE culprit');
    return await work((sql) => engine.query(sql, 'JSONEachRow').split('\n').filter(Boolean).map(JSON.parse));
  } finally {
    engine.close();
  }
}

export const sizeOf = (table) =>
  `SELECT sum(rows) AS lines, sum(bytes_on_disk) / lines AS bytesPerLine FROM system.parts WHERE active AND table = '${table}'`;
