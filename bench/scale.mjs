// Usage: node bench/scale.mjs
// Times verdicts through the built command, with 1,000 and with 100,000 known symptoms in one repository.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const PER_JOB = 100;
const RUNS = 3;
const scratch = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
const wordOf = (number) =>
  [...number.toString(26)].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join('');
const errorOf = (number, patch = 0) => `error: package ${wordOf(number)}-lib 1.2.${patch} needs a newer runtime`;
let jobs = 0;

function manifestOf(logs) {
  const rows = logs.map((text) => {
    const id = String(++jobs);
    writeFileSync(join(scratch, `${id}.log`), text);
    return JSON.stringify({
      id,
      repo: 'acme/shop',
      job: 'test',
      status: 'failed',
      branch: 'main',
      time: new Date(Date.UTC(2026, 0, 1, 0, jobs)),
      log: `${id}.log`,
    });
  });
  const path = join(scratch, `${jobs}.jsonl`);
  writeFileSync(path, rows.join('\n'));
  return path;
}

function triage(data, manifest) {
  const started = performance.now();
  const env = { ...process.env, CULPRIT_MODELS: 'none' };
  const rows = execFileSync(process.execPath, [CLI, 'triage', '--json', '--data', data, manifest], {
    env,
    maxBuffer: 2 ** 30,
    encoding: 'utf8',
  });
  return { ms: performance.now() - started, repeats: rows.match(/"verdict":"repeat"/g)?.length ?? 0 };
}

try {
  for (const known of [1000, 100_000]) {
    const data = join(scratch, `data-${known}`);
    const history = Array.from({ length: known / PER_JOB }, (_, job) =>
      Array.from({ length: PER_JOB }, (_, at) => errorOf(job * PER_JOB + at)).join('\n'),
    );
    triage(data, manifestOf(history));
    for (const count of [1, 300]) {
      // A third each of exact repeats, near repeats and new failures.
      const manifest = manifestOf(
        Array.from({ length: count }, (_, at) => [errorOf(at), errorOf(at, 1), errorOf(known + at)][at % 3]),
      );
      const runs = Array.from({ length: RUNS }, (_, run) => {
        cpSync(data, `${data}-${count}-${run}`, { recursive: true });
        return triage(`${data}-${count}-${run}`, manifest);
      }).sort((a, b) => a.ms - b.ms);
      console.log(
        JSON.stringify({ known, jobs: count, repeats: runs[0].repeats, medianMs: Math.round(runs[RUNS >> 1].ms) }),
      );
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
