// Usage: node bench/investigation-cost.mjs
// Plays a scripted investigation of the example through the real client. It measures our prompts, not a model's skill.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
/** Fewer than prose has, so the count errs high. */
const CHARS_PER_TOKEN = 3;
/** What Anthropic adds to a request that offers tools. */
const TOOL_FRAMING_TOKENS = 350;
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
const tokensOf = (value) => Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);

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

const cached = new Map();

/** As the Messages API bills these models: a marked prompt is cached only from 4,096 tokens on. */
function inputUsage({ system, tools, messages, cache_control }) {
  const tokens = tokensOf([system, tools, messages]) + TOOL_FRAMING_TOKENS;
  const conversation = JSON.stringify(messages[0]);
  const read = cached.get(conversation) ?? 0;
  if (!cache_control || tokens < SMALLEST_CACHED) return { input_tokens: tokens };
  cached.set(conversation, tokens);
  return { input_tokens: 0, cache_read_input_tokens: read, cache_creation_input_tokens: tokens - read };
}

function reply(body, scripts) {
  const has = (name) => body.tools?.some((tool) => tool.name === name);
  const role = has('submit_finding') ? 'planner' : has('report') ? 'reader' : 'triager';
  const script = scripts[role] ?? scripts[body.messages[0].content[0].text.split(':')[0]];
  const [name, input] = script[body.messages.length >> 1] ?? [];
  const content = [
    name
      ? { type: 'tool_use', id: `t${body.messages.length}`, name, input }
      : { type: 'text', text: 'repeat of 3: the tools are missing' },
  ];
  const usage = { ...inputUsage(body), output_tokens: tokensOf(content) + THINKING_TOKENS[role] };
  return {
    type: 'message',
    id: 'm',
    model: body.model,
    role: 'assistant',
    content,
    stop_reason: name ? 'tool_use' : 'end_turn',
    usage,
  };
}

let scripts;
const server = createServer(async (request, response) =>
  response.setHeader('content-type', 'application/json').end(JSON.stringify(reply(await json(request), scripts))),
);
try {
  writeFileSync(env.CULPRIT_CONFIG, '{}');
  const verdicts = await culprit('example', 'example');
  const issue = verdicts.at(-1).issues[0];
  scripts = scriptsFor((await culprit('investigate', issue))[0]);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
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
  server.close();
  rmSync(scratch, { recursive: true, force: true });
}
