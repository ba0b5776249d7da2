import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { CONTENTS } from '../../test/support/contents.mjs';
import { scriptedModel } from '../scripted-model.mjs';

const CLI = resolve('dist/cli.js');
const TOOLS = resolve('test/fixtures/tools');
/** A run that takes this long is stuck. */
const STUCK_MS = 600_000;

export const scratch = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** The planner queries twice, and then quotes the issue's first symptom. */
function planner({ tools, messages }) {
  if (!tools?.some(({ name }) => name === 'submit_finding')) return { text: 'unsure' };
  if (messages.length < 5) return { calls: [['sql', { query: 'SELECT status, count() FROM jobs GROUP BY ALL' }]] };
  const [{ title, job, line }] = JSON.parse(messages[0].content[0].text).symptoms;
  const evidence = [{ job, n: line, text: title }];
  return { calls: [['submit_finding', { cause: title, blame: 'unknown', suspects: [], evidence, fix: 'Mend it' }]] };
}

const { baseUrl } = await scriptedModel(planner, { smallestCached: Infinity });
const config = join(scratch, 'config.json');
writeFileSync(config, JSON.stringify({ models: { frontier: { model: 'anthropic/claude-opus-4-6', baseUrl } } }));

/** A run that is killed has a `status` of null. Only `investigate` gets the model. */
export async function culprit(args, data, killAfterMs = STUCK_MS) {
  const started = performance.now();
  const { PATH, CULPRIT_CACHE } = process.env;
  const env = { PATH, CULPRIT_CACHE, CULPRIT_CONFIG: config, CULPRIT_MODELS: args[0] === 'investigate' ? '' : 'none' };
  const child = spawn(process.execPath, [CLI, ...args, '--json', '--data', data], {
    env,
    cwd: scratch,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: Math.ceil(killAfterMs),
    killSignal: 'SIGKILL',
  });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status, ms: performance.now() - started };
}

async function whole(args, data) {
  const run = await culprit(args, data);
  if (run.status !== 0) throw new Error(`${args[0]} ended with ${run.status}: ${run.stderr.slice(0, 600)}`);
  return run;
}

await whole(['example', 'example'], join(scratch, 'example/data'));
const reports = readdirSync(TOOLS).filter((name) => name.endsWith('.xml'));
const rows = reports.map((name, at) => {
  const files = { log: join(TOOLS, name.replace('.xml', '.log')), junit: [join(TOOLS, name)] };
  return {
    id: name,
    repo: 'acme/tools',
    job: name.split('.')[0],
    status: 'failed',
    time: 1_772_000_000 + at,
    ...files,
  };
});
writeFileSync(join(scratch, 'tools.jsonl'), rows.map((row) => JSON.stringify(row)).join('\n'));

/** In order. On a new folder, `issues` does nothing but create and migrate both engines. */
export const STAGES = {
  migration: ['issues'],
  triage: ['triage', 'example/jobs.jsonl', 'tools.jsonl', '--checkout', 'example/checkout'],
  investigation: ['investigate', '3'],
};

/** Runs the stages to their end, each after `disturb`, and gives all that a user could then see. */
async function outcomeOf(data, disturb) {
  await disturb('migration');
  await disturb('triage');
  const verdicts = (await whole(STAGES.triage, data)).stdout;
  await disturb('investigation');
  const finding = (await whole(STAGES.investigation, data)).stdout;
  const issues = (await whole(['issues'], data)).stdout;
  return { verdicts, finding, issues, ...JSON.parse((await whole(['sql', CONTENTS], data)).stdout) };
}

const [calm, stageMs] = [join(scratch, 'undisturbed'), {}];
const undisturbed = await outcomeOf(calm, async (stage) => {
  stageMs[stage] = (await whole(STAGES[stage], calm)).ms;
});
if (JSON.parse(undisturbed.finding).standing !== 'verified') throw new Error('The planner did not run to its end.');

// Before Node has started, there is nothing to break.
const startMs = (await whole(['--version'], calm)).ms;
export const momentIn = (stage, random) => startMs + random.fraction() * (stageMs[stage] - startMs);

/** Whether a new folder that is disturbed ends as the undisturbed one did. One that doesn't is kept, and named. */
export async function isSound(data, disturb) {
  const faults = await outcomeOf(data, disturb).then(
    (outcome) => Object.keys(undisturbed).filter((part) => !isDeepStrictEqual(outcome[part], undisturbed[part])),
    ({ message }) => [message],
  );
  if (faults.length > 0) {
    const kept = mkdtempSync(join(tmpdir(), 'culprit-faulty-'));
    cpSync(data, kept, { recursive: true, verbatimSymlinks: true });
    console.error(`${kept}: ${faults.join(', ')}`);
  }
  rmSync(data, { recursive: true });
  return faults.length === 0;
}
