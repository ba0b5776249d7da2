// Usage: node bench/investigation-cost.mjs
// Plays a scripted investigation of the example through the real client. It measures our prompts, not a model's skill.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { scriptedModel } from './scripted-model.mjs';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const SMALLEST_CACHED = 4096;
const OUTPUT_USD = { planner: 25e-6, reader: 5e-6, triager: 5e-6 };
const THINKING_TOKENS = { planner: 300, reader: 0, triager: 0 };

const scratch = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
const env = {
  ...process.env,
  CULPRIT_CONFIG: join(scratch, 'config.json'),
  CULPRIT_MODELS: '',
  CULPRIT_DATA: join(scratch, 'example/data'),
};

async function culprit(...args) {
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, ...args.map(String), '--json'], {
    env,
    cwd: scratch,
    maxBuffer: 2 ** 28,
  });
  return stdout
    .trim()
    .split('\n')
    .map((row) => JSON.parse(row));
}

/** Six planner turns, and three readers of four turns each. */
function scriptsFor({ suspects: [{ commit }], evidence, lastGood, firstBad }) {
  const quote = evidence.find(({ text }) => text.includes('not found'));
  const { job, n } = quote;
  const asked = `Return what you find in at most three sentences, with the lines or commit hashes that prove it. Job ${job} is a typical failure, and the suspect is ${commit}.`;
  const report = [
    'report',
    { answer: 'It fails while building a native module, since make is not installed. '.repeat(5), quotes: [quote] },
  ];
  return {
    planner: [
      [
        'sql',
        { query: 'SELECT day, job, sum(failures), sum(runs) FROM failure_rates GROUP BY day, job ORDER BY day, job' },
      ],
      [
        'send_readers',
        {
          briefs: [
            `Logs: what fails first, and what do passing runs print instead? ${asked}`,
            `History: what changed in the workflow? ${asked}`,
          ],
        },
      ],
      ['sql', { query: "SELECT facts['cache'] AS cache, status, count() FROM jobs GROUP BY ALL" }],
      ['send_readers', { briefs: [`Code: which dependency needs a compiler, and since when? ${asked}`] }],
      ['search_issues', { cause: 'build tools are missing from the runner' }],
      [
        'submit_finding',
        {
          cause: 'The workflow no longer installs build tools. '.repeat(5),
          blame: 'main',
          suspects: [{ commit, why: 'It removed them.' }],
          evidence: [quote],
          fix: 'Install build-essential again.',
        },
      ],
    ],
    Logs: [
      ['search_log', { job, pattern: 'error|fail' }],
      ['read_log', { job, from: Math.max(1, n - 60), to: n + 60 }],
      ['compare_with_passing', { job }],
      report,
    ],
    History: [
      ['git_log', { from: lastGood, to: firstBad }],
      ['git_diff', { to: commit }],
      ['read_file', { path: '.github/workflows/ci.yml' }],
      report,
    ],
    Code: [
      ['read_file', { path: 'package.json' }],
      ['search_code', { text: 'gyp' }],
      ['git_log', { path: 'package.json' }],
      report,
    ],
    triager: [
      ['search_exact', { text: 'make' }],
      ['search_meaning', { description: 'build tools are missing' }],
    ],
  };
}

function reply(body, scripts) {
  const has = (name) => body.tools?.some((tool) => tool.name === name);
  const role = has('submit_finding') ? 'planner' : has('report') ? 'reader' : 'triager';
  const script = scripts[role] ?? scripts[body.messages[0].content[0].text.split(':')[0]];
  const call = script[body.messages.length >> 1];
  return { calls: call && [call], text: 'repeat of 3: the tools are missing', thinkingTokens: THINKING_TOKENS[role] };
}

try {
  writeFileSync(env.CULPRIT_CONFIG, '{}');
  const verdicts = await culprit('example', 'example');
  const issue = verdicts.at(-1).issues[0];
  const scripts = scriptsFor((await culprit('investigate', issue))[0]);
  const { baseUrl } = await scriptedModel((body) => reply(body, scripts), { smallestCached: SMALLEST_CACHED });
  const models = {
    cheap: { model: 'anthropic/claude-haiku-4-5', baseUrl },
    frontier: { model: 'anthropic/claude-opus-4-6', baseUrl },
  };
  writeFileSync(env.CULPRIT_CONFIG, JSON.stringify({ models }));
  const [{ standing, usd }] = await culprit('investigate', issue);
  console.log(JSON.stringify({ standing, usd }));

  // One repeat in other words, for the triager.
  for (const { id } of (await culprit('issues')).filter(({ id }) => id !== issue))
    await culprit('issues', 'resolve', id);
  writeFileSync(join(scratch, 'reworded.log'), 'Error: the C toolchain is absent, so the addon was not built\n');
  await culprit('triage', 'reworded.log', '--repo', verdicts[0].repo);
  console.table(
    (await culprit('costs')).map(({ role, calls, inputTokens, outputTokens, usd }) => ({
      role,
      calls,
      inputTokens,
      outputTokens,
      inputUsd: +(usd - outputTokens * OUTPUT_USD[role]).toFixed(4),
      usd: +usd.toFixed(4),
    })),
  );
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
