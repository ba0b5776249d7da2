import { PassingLines } from '../../src/logs/baseline.ts';
import { Condenser } from '../../src/logs/condense.ts';
import { parseJUnit } from '../../src/logs/read/junit.ts';
import { parseLog } from '../../src/logs/read/parse-log.ts';
import { extractSymptoms } from '../../src/logs/symptoms/extract.ts';

export async function* chunks(content, size = 65_536) {
  const bytes = Buffer.from(content);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export async function read(content, size) {
  const lines = [];
  const summaries = [];
  const sink = { line: (line) => lines.push(line), jobEnd: (summary) => summaries.push(summary) };
  await parseLog([{ bytes: chunks(content, size) }], sink, { splitJobs: true });
  return { lines, texts: lines.map((line) => line.text), summary: summaries[0], summaries };
}

export async function analysed(content) {
  const condenser = new Condenser();
  for (const line of (await read(content)).lines) condenser.add(line);
  return condenser.lines();
}

export async function baselineOf(content) {
  const lines = new PassingLines();
  for (const text of (await read(content)).texts) lines.add(text);
  return [lines];
}

export async function symptomsOf(content, passing) {
  return extractSymptoms({ lines: await analysed(content), baseline: passing ? await baselineOf(passing) : [] });
}

export const fingerprintsOf = async (content) => (await symptomsOf(content)).map(({ fingerprint }) => fingerprint);

export async function testsOf(xml) {
  const tests = [];
  await parseJUnit(chunks(xml), (test) => tests.push(test));
  return tests;
}

/** Wraps a step's output the way that GitHub's runner does. An `exit` of 0 makes a passing job. */
export function githubLog(output, { exit = 1, step = 'make test', before = [], start = '2026-03-02T10:00:00Z' } = {}) {
  const lines = [
    "Current runner version: '2.321.0'",
    ...before,
    `##[group]Run ${step}`,
    step,
    '##[endgroup]',
    ...output.trimEnd().split('\n'),
    ...(exit ? [`##[error]Process completed with exit code ${exit}.`] : []),
    'Cleaning up orphan processes',
  ];
  const stamp = (index) => new Date(Date.parse(start) + index * 10).toISOString().replace('Z', '0000Z');
  return lines.map((line, index) => `${stamp(index)} ${line}\n`).join('');
}
