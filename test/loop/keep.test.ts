import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, isStepCount } from 'ai';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { Loop } from '../../src/loop/index.ts';
import { sift } from '../../src/loop/keep/sift.ts';
import { estimateTokens } from '../../src/models/prices.ts';
import { scripted } from '../support/cascade.ts';
import { folderWith } from '../support/files.ts';
import { call, resultsIn, say, serve } from '../support/model-server.ts';

const about = (topic) => Array.from({ length: 60 }, (_, at) => `${topic}_${at} = ${topic}()`).join('\n');
const outputsOf = (...topics) => topics.map((topic, at) => ({ id: `${at}`, call: 'cat', output: about(topic) }));
const roomFor = (count) => count * estimateTokens(about('tariff'));
const loopWith = (options) => new Loop({ data: folderWith(), auditShare: 0, ...options });

test('keeps what bears on the task over what is merely recent', () => {
  const task = 'tariff_3 and tariff_4 disagree with tariff_9';
  expect(sift({ task, outputs: outputsOf('tariff', 'mailer', 'avatar', 'banner'), budget: roomFor(2) })).toEqual(
    new Set(['0', '3']),
  );
});

test('keeps a file that was read twice once', () => {
  expect(sift({ task: '', outputs: outputsOf('mailer', 'avatar', 'avatar', 'banner'), budget: roomFor(3) })).toEqual(
    new Set(['0', '2', '3']),
  );
});

test('a model has a say', async () => {
  const cheap = scripted(({ output }) => [output.includes('mailer') ? 2 : 0, 1]);
  const sifting = { task: 'Letters bounce', outputs: outputsOf('mailer', 'avatar', 'banner'), budget: roomFor(2) };
  expect([await loopWith().keep(sifting), await loopWith({ cheap }).keep(sifting)]).toEqual([
    new Set(['1', '2']),
    new Set(['0', '2']),
  ]);
});

test('always keeps the newest output, and otherwise stays within the budget', () => {
  fc.assert(
    fc.property(fc.array(fc.lorem(), { minLength: 1 }), fc.nat(60), (texts, budget) => {
      const outputs = texts.map((output, at) => ({ id: `${at}`, call: '', output }));
      const kept = sift({ task: '', outputs, budget });
      const tokens = outputs.reduce((sum, { id, output }) => sum + (kept.has(id) ? estimateTokens(output) : 0), 0);
      return kept.has(`${texts.length - 1}`) && (kept.size === 1 || tokens <= budget);
    }),
  );
});

test('an AI SDK agent compacts rarely, stays paired, and gets a dropped output back', async () => {
  const READS = 14;
  const { url, requests } = await serve((body, turn) => {
    if (turn <= READS) return call(body, 'read', { topic: `topic${turn}` });
    const id = /with id "(.+)"/.exec(resultsIn(body)[0])?.[1];
    return turn === READS + 1 ? call(body, 'recall_output', { id }) : say(body, 'done');
  });
  const compactor = loopWith().compactor({ task: 'Read', maxTokens: roomFor(7) });
  await generateText({
    model: createAnthropic({ baseURL: url, apiKey: 'k' })('claude-haiku-4-5'),
    prompt: 'Read',
    tools: {
      read: { inputSchema: z.object({ topic: z.string() }), execute: ({ topic }) => about(topic) },
      ...compactor.tools,
    },
    prepareStep: compactor.prepareStep,
    stopWhen: isStepCount(20),
  });
  const prompts = requests.map(({ body }) => resultsIn(body));
  expect(prompts.map((results) => results.length)).toEqual([...Array(READS + 2).keys()]);
  const breaks = prompts.filter((results, turn) => prompts[turn - 1]?.some((earlier, at) => earlier !== results[at]));
  expect([breaks.length, compactor.compactions]).toEqual([2, 2]);
  const last = prompts.at(-1);
  expect(last.at(-1)).toBe(about('topic1'));
  for (const [at, result] of last.slice(0, READS).entries())
    if (!result.startsWith('[Dropped')) expect(result).toBe(about(`topic${at + 1}`));
});

const TOPICS = ['tariff', 'mailer', 'avatar', 'banner', 'ledger', 'search'];
const turn = (toolCallId, output) => [
  { role: 'assistant', content: [{ type: 'tool-call', toolCallId, toolName: 'read', input: {} }] },
  { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName: 'read', output }] },
];

async function compacted(messages) {
  const compactor = loopWith().compactor({ task: 'Read', maxTokens: roomFor(3) });
  const step = await compactor.prepareStep({ messages });
  const outputs = step.messages.filter(({ role }) => role === 'tool').map(({ content }) => content[0].output);
  return { outputs, recalled: outputs.map(({ value }) => compactor.recall(/with id "(.+)"/.exec(value)?.[1])) };
}

test('calls that share an id are dropped and recalled each on its own', async () => {
  const { outputs, recalled } = await compacted(
    TOPICS.flatMap((topic) => turn('call_0', { type: 'text', value: about(topic) })),
  );
  expect(recalled).toEqual([...TOPICS.slice(0, -1).map(about), undefined]);
  expect(outputs.at(-1).value).toBe(about('search'));
});

test("an MCP tool's text is dropped too, but not its images, nor what the model has yet to see", async () => {
  const blocks = (topic, ...more) => ({ type: 'content', value: [{ type: 'text', text: about(topic) }, ...more] });
  const image = blocks('poster', { type: 'file', data: { type: 'data', data: 'AA==' }, mediaType: 'image/png' });
  const [[, unseen], [, newest]] = [turn('x', blocks('unseen')), turn('y', blocks('newest'))];
  const { outputs, recalled } = await compacted([
    ...turn('image', image),
    ...TOPICS.flatMap((topic) => turn(topic, blocks(topic))),
    { role: 'assistant', content: 'Two more' },
    unseen,
    newest,
  ]);
  expect(recalled).toEqual([undefined, ...TOPICS.map(about), undefined, undefined]);
  expect(outputs[0]).toEqual(image);
});
