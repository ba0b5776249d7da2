import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataSet, jsonLines, newFolder, rounded, triage } from './support.mjs';

const wordOf = (number) =>
  [...number.toString(26)].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join('');

/** Every other job fails, with one of `issues` errors. */
function history({ jobs, lines, issues }) {
  const folder = newFolder();
  const rows = Array.from({ length: jobs }, (_, id) => {
    const output = Array.from(
      { length: lines },
      (_, n) => `Compiled ${wordOf(n)}/${wordOf(n * 7)}.ts in ${(n * 31 + id) % 900} ms`,
    );
    const error = id % 2 ? [`Error: Cannot find module '${wordOf((id >> 1) % issues)}-kit'`] : [];
    writeFileSync(join(folder, `${id}.log`), [...output, ...error].join('\n'));
    const time = new Date(Date.UTC(2026, 0, 1, 0, id));
    return {
      id,
      repo: 'acme/shop',
      job: 'test',
      branch: 'main',
      status: id % 2 ? 'failed' : 'passed',
      time,
      log: `${id}.log`,
    };
  });
  writeFileSync(join(folder, 'jobs.jsonl'), jsonLines(rows));
  return join(folder, 'jobs.jsonl');
}

const USUAL = { jobs: 400, lines: 1000, issues: 200 };
const TENFOLD = {
  'lines in a job': { lines: 10_000 },
  jobs: { jobs: 4000 },
  'jobs and issues': { jobs: 4000, issues: 2000 },
};

export async function growth() {
  const { ms: usual } = await triage(history(USUAL));
  const table = { 'the usual': { seconds: rounded(usual / 1000) } };
  for (const [name, more] of Object.entries(TENFOLD)) {
    const { ms } = await triage(history({ ...USUAL, ...more }));
    table[`ten times the ${name}`] = { seconds: rounded(ms / 1000), timesUsual: rounded(ms / usual) };
  }
  console.table(table);
}

export async function huge() {
  const [set, log] = [dataSet('actions'), join(newFolder(), 'huge.log')];
  const all = Buffer.concat(
    readdirSync(set).flatMap((name) => (name.endsWith('.log') ? readFileSync(join(set, name)) : [])),
  );
  for (let left = 2 ** 30; left > 0; left -= all.length) appendFileSync(log, all.subarray(0, left));
  const { ms, peakMB } = await triage(log);
  console.table({ 'a log of 1 GiB': { seconds: rounded(ms / 1000), peakMB } });
}
