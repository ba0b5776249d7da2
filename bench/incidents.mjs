// Scores the built command on incidents with known answers: node bench/incidents.mjs [--only NAME] [--misses]
// It uses whatever models the environment names. NAME may be part of a name, such as `rust-`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { INCIDENTS } from './incidents/catalogue.mjs';
import { writeIncident } from './incidents/write.mjs';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const FRONTIER = { usdPerInputToken: 5e-6, usdPerOutputToken: 25e-6, outputTokensPerJob: 500, charsPerToken: 4 };

const rowsOf = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function baselineUsd(manifest) {
  const failed = rowsOf(readFileSync(manifest, 'utf8')).filter(({ status }) => status === 'failed');
  const chars = sum(failed.map(({ log }) => readFileSync(join(dirname(manifest), log), 'utf8').length));
  const { usdPerInputToken, usdPerOutputToken, outputTokensPerJob, charsPerToken } = FRONTIER;
  return (chars / charsPerToken) * usdPerInputToken + failed.length * outputTokensPerJob * usdPerOutputToken;
}

function measure(incident, folder) {
  const { manifest, checkout, truths } = writeIncident(incident, folder);
  const culprit = (command, subject) => {
    const args = [CLI, '--json', '--data', join(folder, 'data'), command, '--checkout', checkout, subject];
    return rowsOf(execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe' }));
  };
  const started = performance.now();
  const verdicts = culprit('triage', manifest);
  const answers = truths.map((truth) => {
    // A truth's job is the first with its cause, so of the job's issues that cause has the newest.
    const issue = Math.max(...verdicts.find(({ id }) => id === truth.job).issues);
    const [finding] = culprit('investigate', String(issue));
    const isCommitRight = (finding.suspects[0]?.commit ?? null) === truth.commit;
    return { truth, finding, isCommitRight, isBlameRight: finding.blame === truth.blame };
  });
  return {
    name: incident.name,
    answers,
    hasGuilty: truths.some(({ commit }) => commit),
    isCommitRight: answers.every((answer) => answer.isCommitRight),
    isBlameRight: answers.every((answer) => answer.isBlameRight),
    seconds: (performance.now() - started) / 1000,
    baseline: baselineUsd(manifest),
  };
}

function printMisses({ name, answers }) {
  for (const { truth, finding } of answers.filter((answer) => !answer.isCommitRight || !answer.isBlameRight)) {
    console.log(`${name}: wanted ${truth.commit?.slice(0, 7) ?? 'no commit'} and ${truth.blame}, got ${finding.blame}`);
    for (const { commit, subject, why } of finding.suspects) console.log(`  ${commit.slice(0, 7)} ${subject}: ${why}`);
    for (const note of finding.notes) console.log(`  ${note}`);
  }
}

function printScores(results) {
  const share = (among, counts) => {
    const count = among.filter(counts).length;
    return `${count} of ${among.length}${among.length > 0 ? ` (${Math.round((100 * count) / among.length)}%)` : ''}`;
  };
  const [guilty, guiltless] = [true, false].map((has) => results.filter(({ hasGuilty }) => hasGuilty === has));
  const usd = sum(results.flatMap(({ answers }) => answers.map(({ finding }) => finding.usd)));
  const baseline = sum(results.map((result) => result.baseline));
  const seconds = results.map((result) => result.seconds).sort((a, b) => a - b);
  const median = (seconds[(seconds.length - 1) >> 1] + seconds[seconds.length >> 1]) / 2;
  const scores = {
    'guilty commit is the first suspect': share(guilty, (result) => result.isCommitRight),
    'a commit blamed where none is guilty': share(guiltless, (result) => !result.isCommitRight),
    'blame right': share(results, (result) => result.isBlameRight),
    'median seconds for an incident': median.toFixed(1),
    'cost of the findings': `$${usd.toFixed(2)}`,
    'the frontier model reads every log': `$${baseline.toFixed(2)} (computed, not run)`,
  };
  for (const [label, value] of Object.entries(scores)) console.log(`${label.padEnd(38)}${value}`);
}

const { values } = parseArgs({ options: { only: { type: 'string', default: '' }, misses: { type: 'boolean' } } });
const chosen = INCIDENTS.filter(({ name }) => name.includes(values.only));
if (chosen.length === 0) {
  console.error(
    `No incident is named like "${values.only}". There are: ${INCIDENTS.map(({ name }) => name).join(' ')}`,
  );
  process.exit(2);
}
printScores(
  chosen.map((incident) => {
    const folder = mkdtempSync(join(tmpdir(), 'culprit-incident-'));
    try {
      const result = measure(incident, folder);
      if (values.misses) printMisses(result);
      return result;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }),
);
