import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { readRows } from '../loop/support.mjs';
import { CLI, dataSet, inTurns, jsonLines, newFolder, node, rounded, triage } from './support.mjs';

const SQL = "SELECT job_id, count() FROM log_lines WHERE text ILIKE '%error%' GROUP BY 1 ORDER BY 2 DESC LIMIT 10";
const TASK = 'A retry after a rate limit waits for ever';

/** Sets that no speed was tuned on. */
async function inputsOf(isLarge) {
  const some = (all, few) => (isLarge ? all : all.slice(0, few));
  const [folder, set] = [newFolder(), join(dataSet('repeats'), isLarge ? 'bump' : 'veloren')];
  const listed = readRows(
    join(
      set,
      readdirSync(set).find((name) => name.endsWith('.jsonl')),
    ),
  );
  const jobs = some(listed, 10).map(({ log, time }, id) => ({
    id,
    repo: 'acme/shop',
    job: 'test',
    status: 'failed',
    branch: 'main',
    time: time ?? 1e9 + id * 600,
    log: join(set, log),
  }));
  writeFileSync(join(folder, 'jobs.jsonl'), jsonLines(jobs));
  const bySize = jobs.toSorted((a, b) => statSync(b.log).size - statSync(a.log).size);
  const examples = some(readRows(join(dataSet('decisions'), 'banking77-stream.jsonl')).slice(0, 1000), 20);
  const criteria = Object.fromEntries(examples.map(({ gold }) => [gold, null]));
  writeFileSync(
    join(folder, 'question.json'),
    JSON.stringify({ type: 'choice', instructions: 'Which topic?', criteria }),
  );
  const transcripts = join(dataSet('agents'), 'transcripts');
  const names = readdirSync(transcripts, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  return {
    manifest: join(folder, 'jobs.jsonl'),
    job: bySize.at(isLarge ? 0 : -1),
    question: join(folder, 'question.json'),
    criteria,
    examples,
    commands: some(readRows(join(dataSet('commands'), 'unlabelled.jsonl')), 1),
    transcripts: some(names.sort(), 1).map((name) => join(transcripts, name)),
    checkout: resolve(isLarge ? '.' : 'example/project'),
    tests: `for n in $(seq ${isLarge ? 50_000 : 5}); do echo "ok $n - a test"; done; echo '# pass 5'`,
  };
}

function commandLine({ data, job, question, examples, commands, transcripts, checkout, tests }) {
  const run = (args, input) => () => node([CLI, ...args.map(String), '--json'], input);
  process.env.CULPRIT_DATA = data;
  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 'a',
    cwd: checkout,
    tool_name: 'Bash',
    tool_input: commands.at(-1),
  };
  return {
    explain: run(['explain', job.log]),
    'list issues': run(['issues']),
    'show an issue': run(['issues', 'show', 1]),
    investigate: run(['investigate', 1]),
    'read a log': run(['log', job.id]),
    sql: run(['sql', SQL]),
    costs: run(['costs']),
    teach: run(
      ['teach', '--question', question],
      jsonLines(examples.map(({ state, gold }) => ({ state, answer: gold }))),
    ),
    decide: run(['decide', '--question', question], jsonLines(examples.map(({ state }) => ({ state })))),
    calibrate: run(['calibrate']),
    review: run(['review']),
    check: run(['check', '--batch'], jsonLines(commands)),
    hook: () => node([CLI, 'hook', 'claude'], JSON.stringify(event)),
    files: run(['files', '--checkout', checkout, TASK]),
    done: () => node([CLI, 'done', '--checkout', checkout, '--', tests]),
    audit: run(['audit', ...transcripts]),
  };
}

async function library({ data, criteria, examples, commands, checkout, tests, job }) {
  const [{ Cascade, choice }, { Loop }] = [await import('culprit/decide'), await import('culprit/loop')];
  const [cascade, loop, question] = [
    new Cascade({ data }),
    new Loop({ data, checkout }),
    choice('Which topic?', criteria),
  ];
  const outputs = readFileSync(job.log, 'utf8')
    .match(/[\s\S]{1,4000}/g)
    .map((output, id) => ({ id: String(id), call: 'cat', output }));
  return {
    decide: () => Promise.all(examples.map(({ state }) => cascade.decide(state, question))),
    check: () => Promise.all(commands.map(({ command }) => loop.check(command))),
    files: () => loop.files(TASK),
    done: () => loop.done(tests),
    route: () => loop.route({ task: TASK, kind: 'edit' }),
    keep: () => loop.keep({ task: TASK, outputs, budget: 4000 }),
  };
}

function http(url, { job }) {
  const ask = (path, init) => async (round) => {
    const response = await fetch(`${url}/api${path}`, init?.(round));
    const body = await response.text();
    if (!response.ok) throw new Error(`${path}: ${body}`);
  };
  const post = (body) => () => ({
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const upload = (round) => {
    const body = new FormData();
    const fields = {
      repo: 'acme/shop',
      id: `sent-${round}`,
      job: 'test',
      status: 'failed',
      log: new Blob([readFileSync(job.log)]),
    };
    for (const field of Object.entries(fields)) body.set(...field);
    return { method: 'POST', body };
  };
  return {
    'list issues': ask('/issues'),
    'show an issue': ask('/issues/1'),
    investigate: ask('/issues/1/investigate', post({})),
    'read a log': ask(`/jobs/${job.id}/log`),
    sql: ask('/sql', post({ query: SQL })),
    'why red': ask('/why-red?branch=main'),
    'triage one log': ask('/jobs', upload),
  };
}

function mcp(client, { job }) {
  const use = (name, input) => async () => {
    const { isError, content } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(`${name}: ${content[0].text}`);
  };
  return {
    'list issues': use('list_issues', {}),
    'show an issue': use('show_issue', { issue: 1 }),
    'read a log': use('read_log', { job: String(job.id), from: 1, to: 120 }),
    'search a log': use('search_log', { job: String(job.id), pattern: 'error' }),
    sql: use('sql', { query: SQL }),
    'why red': use('why_red', { branch: 'main' }),
  };
}

/** Milliseconds for each feature through each door that has it, on a small input and on a large one. */
export async function doors() {
  const table = {};
  const note = (feature, door, ms) => {
    table[feature] ??= {};
    table[feature][door] = [table[feature][door], rounded(ms)].filter(Boolean).join(' / ');
  };
  const time = async (door, features) => {
    for (const [feature, work] of Object.entries(features)) note(feature, door, ...(await inTurns([work], 3)));
  };
  for (const isLarge of [false, true]) {
    const inputs = await inputsOf(isLarge);
    const { data, ms } = await triage(inputs.manifest);
    note('triage', 'command', ms);
    await time('command', commandLine({ ...inputs, data }));
    await time('library', await library({ ...inputs, data }));
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env: process.env }));
    await time('MCP', mcp(client, inputs)).finally(() => client.close());
    const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
    await time('HTTP', http(url, inputs)).finally(() => server.kill() && once(server, 'close'));
  }
  console.table(table, ['command', 'library', 'HTTP', 'MCP']);
}
