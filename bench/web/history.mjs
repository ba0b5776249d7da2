import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../src/decide/shuffle.ts';
import { githubLog } from '../../test/support/logs.ts';

const ISSUES = 10_000;
/** Each has a passing job beside it. */
const FAILED = 2 * ISSUES;
const JOB_LINES = 225;
const LONG_LINES = 1_000_000;
const REPOS = 10;
const SPAN_MS = 28 * 86_400_000;
const START = Date.parse('2026-03-01T00:00:00Z');
const NAMES = ['unit', 'integration', 'lint', 'build'];
const STEPS = ['actions/checkout@v4', 'npm ci', 'npm run build'];

export const LONG_JOB = { repo: 'acme/app-0', id: 'long' };

const random = seededRandom(9);
const below = (limit) => Math.floor(random() * limit);
const wordOf = (number) =>
  [...(number + 1000).toString(26)].map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26))).join('');
const noise = (count) =>
  Array.from(
    { length: count },
    () => `compiled src/${wordOf(below(900))}/${wordOf(below(900))}.ts in ${below(900)} ms, ${below(90_000)} bytes`,
  );

/** Every third cause is a test, which also passes on the same commit. */
const errorOf = (cause) =>
  cause % 3 === 0
    ? `FAILED tests/test_${wordOf(cause)}.py::test_${wordOf(cause)} - AssertionError: totals differ`
    : `error: package ${wordOf(cause)}-lib needs a newer runtime`;

function logOf(lines, error, start) {
  const share = Math.ceil(lines / 4);
  const before = STEPS.flatMap((step) => [`##[group]Run ${step}`, '##[endgroup]', ...noise(share - 2)]);
  return githubLog([...noise(share - 6), error ?? 'done'].join('\n'), { before, exit: error ? 1 : 0, start });
}

/** Each cause once, and then repeats: a fifth of them of cause 1, and the rest spread over the first thousand. */
const causeOf = (failure) => (failure % 2 === 0 ? failure / 2 : random() < 0.2 ? 1 : below(1000));

/** Writes four weeks of made-up CI, and gives its manifest. */
export function writeHistory(folder) {
  mkdirSync(folder, { recursive: true });
  const rows = [];
  const add = (job, lines, error) => {
    writeFileSync(join(folder, `${job.id}.log`), logOf(lines, error, job.time));
    rows.push(JSON.stringify({ ...job, status: error ? 'failed' : 'passed', log: `${job.id}.log` }));
  };
  for (let at = 0; at < FAILED; at++) {
    const cause = causeOf(at);
    const time = START + (at / FAILED) * SPAN_MS;
    const commitOf = (seed) => createHash('sha1').update(seed).digest('hex');
    const place = {
      repo: `acme/app-${cause % REPOS}`,
      workflow: ['CI', 'Nightly', 'Release'][cause % 3],
      job: NAMES[below(NAMES.length)],
      branch: random() < 0.5 ? 'main' : `topic-${below(300)}`,
    };
    add(
      { ...place, id: `f${at}`, commit: commitOf(`f${at}`), time: new Date(time).toISOString() },
      JOB_LINES,
      errorOf(cause),
    );
    const commit = commitOf(`${cause % 3 === 0 ? 'f' : 'p'}${at}`);
    add({ ...place, id: `p${at}`, commit, time: new Date(time + 60_000).toISOString() }, JOB_LINES);
  }
  add(
    { ...LONG_JOB, job: 'soak', branch: 'main', time: new Date(START + SPAN_MS).toISOString() },
    LONG_LINES,
    errorOf(10),
  );
  writeFileSync(join(folder, 'jobs.jsonl'), rows.join('\n'));
  return join(folder, 'jobs.jsonl');
}
