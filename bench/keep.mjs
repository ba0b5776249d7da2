// Keep or drop, on recorded runs. Usage: node bench/keep.mjs AGENTS_SET [--tuning]
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Loop } from '../dist/loop.js';
import { percent, readRows, sum } from './loop/support.mjs';

/** Dollars for a million tokens, as Sonnet 4.6 is priced. */
const [READ, WRITE] = [0.3, 3.75];
const STUB = 'x'.repeat(75);
const loop = new Loop({ data: mkdtempSync(join(tmpdir(), 'culprit-bench-')) });

const tokensOf = (text) => Math.ceil(Buffer.byteLength(text) / 3);
/** The two measures of use: names, and whole lines without their numbers. */
const UNITS = {
  names: (text) => text.match(/[A-Za-z_]\w{3,}/g) ?? [],
  lines: (text) =>
    text
      .split('\n')
      .map((line) => line.replace(/^\s*\d+[\t:-]/, '').trim())
      .filter((line) => line.length >= 20),
};

function stepsOf({ messages }) {
  return messages.flatMap(({ role, content }, at) => {
    if (role !== 'assistant') return [];
    const call = /```bash\n([\s\S]*)\n```/.exec(content)?.[1] ?? '';
    return [{ id: String(at), said: content, call, output: messages[at + 1]?.content ?? '' }];
  });
}

/** With `skips`, an output that doesn't fit is passed over, and older ones fill its room. */
function latest(steps, budget, { skips }) {
  const kept = new Set();
  let left = budget;
  for (const { id, output } of steps.toReversed()) {
    const fits = tokensOf(output) <= left || kept.size === 0;
    if (!fits && !skips) break;
    if (fits) kept.add(id);
    if (fits) left -= tokensOf(output);
  }
  return kept;
}

/** At each fifth step, cuts the outputs to half their tokens, and counts what later commands take from them and nowhere else. */
async function recall(task, steps, totals) {
  for (let cut = 5; cut < steps.length; cut += 5) {
    const outputs = steps.slice(0, cut);
    const size = sum(outputs.map(({ output }) => tokensOf(output)));
    const methods = {
      'the latest': latest(outputs, size / 2, { skips: false }),
      'the latest that fit': latest(outputs, size / 2, { skips: true }),
      culprit: await loop.keep({ task, outputs, budget: size / 2 }),
    };
    for (const [method, ids] of Object.entries(methods)) {
      const kept = outputs.filter(({ id }) => ids.has(id));
      const add = (name, part, whole) => {
        const [parts, wholes] = totals.get(`${method}|${name}`) ?? [0, 0];
        totals.set(`${method}|${name}`, [parts + part, wholes + whole]);
      };
      add('tokens', sum(kept.map(({ output }) => tokensOf(output))), size);
      for (const [unit, split] of Object.entries(UNITS)) {
        const setOf = (list, field) => new Set(list.flatMap((step) => split(step[field])));
        const [known, shown, held] = [
          new Set([...split(task), ...setOf(outputs, 'said')]),
          setOf(outputs, 'output'),
          setOf(kept, 'output'),
        ];
        const used = [...setOf(steps.slice(cut), 'call')].filter((each) => shown.has(each) && !known.has(each));
        add(unit, used.filter((each) => held.has(each)).length, used.length);
      }
    }
  }
}

/** Input tokens and their price over a run, where a prompt is read from the cache as far as it equals the last one. */
async function replay(head, steps, outputsAt) {
  let [earlier, tokens, usd] = [[], 0, 0];
  for (let turn = 0; turn < steps.length; turn++) {
    const outputs = await outputsAt(steps.slice(0, turn));
    const prompt = [head, ...outputs.flatMap((output, at) => [steps[at].said, output])];
    const changed = prompt.findIndex((text, at) => text !== earlier[at]);
    const [cached, fresh] = [prompt.slice(0, changed), prompt.slice(changed)].map((texts) => sum(texts.map(tokensOf)));
    [earlier, tokens, usd] = [prompt, tokens + cached + fresh, usd + (cached * READ + fresh * WRITE) / 1e6];
  }
  return { tokens, usd };
}

function compacting(task, maxTokens) {
  const { prepareStep } = loop.compactor({ task, maxTokens });
  return async (steps) => {
    const messages = steps.flatMap(({ id, call, output }) => [
      { role: 'assistant', content: [{ type: 'tool-call', toolCallId: id, toolName: 'bash', input: call }] },
      {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId: id, toolName: 'bash', output: { type: 'text', value: output } }],
      },
    ]);
    return (await prepareStep({ messages })).messages
      .filter(({ role }) => role === 'tool')
      .map(({ content }) => content[0].output.value);
  };
}

const masking = (count) => (steps) =>
  steps.map(({ output }, at) => (at < steps.length - count && output.length > STUB.length ? STUB : output));

const runs = readRows(join(process.argv[2], 'trajectories.jsonl'));
const parts = { 'in view': runs.filter((_, at) => at % 2 === 0) };
if (!process.argv.includes('--tuning'))
  Object.assign(parts, { 'held out': runs.filter((_, at) => at % 2 === 1), all: runs });
for (const [part, chosen] of Object.entries(parts)) {
  const [totals, table] = [new Map(), {}];
  for (const run of chosen) await recall(run.messages[1].content.split('</pr_description>')[0], stepsOf(run), totals);
  for (const [key, counts] of totals) {
    const [method, name] = key.split('|');
    table[method] = { ...table[method], [`${name} kept, %`]: percent(...counts) };
  }
  console.log(part);
  console.table(table);
}

const costs = {};
for (const run of Object.values(parts).at(-1)) {
  const [system, { content: task }] = run.messages;
  const methods = {
    'keep everything': masking(Number.POSITIVE_INFINITY),
    'mask all but the latest 10': masking(10),
    ...Object.fromEntries(
      [40_000, 20_000, 10_000, 5000].map((most) => [`culprit, maxTokens ${most}`, compacting(task, most)]),
    ),
  };
  for (const [method, outputsAt] of Object.entries(methods)) {
    const { tokens, usd } = await replay(system.content + task, stepsOf(run), outputsAt);
    costs[method] = { tokens: (costs[method]?.tokens ?? 0) + tokens, usd: (costs[method]?.usd ?? 0) + usd };
  }
}
console.table(
  Object.fromEntries(
    Object.entries(costs).map(([method, { tokens, usd }]) => [
      method,
      { 'input tokens, M': Number((tokens / 1e6).toFixed(1)), usd: Number(usd.toFixed(2)) },
    ]),
  ),
);
