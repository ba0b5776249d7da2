import { setTimeout as sleep } from 'node:timers/promises';
import { APICallError } from 'ai';
import { Experimental_DecisionMockModelV4, MockLanguageModelV4 } from 'ai/test';
import { labelsOf } from '../../dist/decide.js';
import { draw, leaning, mean, percentile, round, scripted, shuffled } from './support.mjs';

const [DECIDER, LLM] = ['jev-1.13', 'gemini-3.8-flash'];
const SPLITS = 20;
const AT_ONCE = 50;

/** A call that the provider refused has no recorded cost, and counts as free. */
function itemsOf(rowsOf) {
  const items = rowsOf('banking77-recorded/items.jsonl');
  for (const { models } of items) for (const record of Object.values(models)) record.cost_usd ??= 0;
  return items;
}

const billOf = (item, { attempts }) =>
  attempts.reduce((sum, { tier }) => sum + item.models[tier === 'decider' ? DECIDER : LLM].cost_usd, 0);

/** Fits on one half in shadow mode, with the LLM as the old path and no true label, and scores on the other half. */
export async function replay({ question, rowsOf, cascadeWith }) {
  const items = itemsOf(rowsOf);
  const byState = new Map(items.map((item) => [item.state, item.models]));
  const decider = scripted((state) => [byState.get(state)[DECIDER].answer, byState.get(state)[DECIDER].probability]);
  const cheap = scripted((state) => [byState.get(state)[LLM].answer, 1]);
  const asked = { ...question, maxError: 0.05 };
  const runs = [];
  for (let split = 0; split < SPLITS; split++) {
    const order = shuffled(items, split);
    const halves = [order.slice(0, items.length / 2), order.slice(items.length / 2)];
    const scored = [];
    for (const [fitted, held] of [halves, halves.toReversed()]) {
      const cascade = cascadeWith({ decider, cheap, refit: false });
      for (const { state, models } of fitted)
        await cascade.compare(state, asked, { answer: models[LLM].answer ?? 'other' });
      await cascade.calibrate();
      for (const item of held) scored.push({ item, decision: await cascade.decide(item.state, asked) });
    }
    runs.push({
      accuracy: mean(scored.map(({ item, decision }) => decision.answer === item.gold)),
      cost:
        mean(scored.map(({ item, decision }) => billOf(item, decision))) /
        mean(items.map(({ models }) => models[LLM].cost_usd)),
    });
  }
  const spread = (values) => ({
    mean: round(mean(values)),
    least: round(Math.min(...values)),
    most: round(Math.max(...values)),
  });
  return {
    llmAccuracy: mean(items.map(({ gold, models }) => models[LLM].answer === gold)),
    accuracy: spread(runs.map(({ accuracy }) => accuracy)),
    shareOfLlmCost: spread(runs.map(({ cost }) => cost)),
  };
}

/** The AI SDK's mock models, which answer as recorded, after the recorded time, and fail `rate` of their requests. */
function recordedModels(items, question, rate) {
  const byState = new Map(items.map((item) => [item.state, item.models]));
  const tries = new Map();
  const bill = { usd: 0 };
  async function recorded(model, state) {
    const record = byState.get(state)[model];
    const key = `${model} ${state}`;
    tries.set(key, (tries.get(key) ?? 0) + 1);
    const luck = draw(key, tries.get(key)) / rate;
    await sleep(record.latency_ms);
    if (luck < 2 / 3)
      throw new APICallError({ message: 'busy', url: '', requestBodyValues: {}, statusCode: luck < 1 / 3 ? 429 : 529 });
    bill.usd += record.cost_usd;
    if (luck < 1) throw new Error('a malformed answer');
    return record;
  }
  const labels = labelsOf(question);
  const decider = new Experimental_DecisionMockModelV4({
    modelId: DECIDER,
    async doDecide({ state, questions }) {
      const { answer, probability } = await recorded(DECIDER, state[0].text);
      const probabilities = Object.fromEntries(leaning(labels, answer, probability).map((p, at) => [labels[at], p]));
      return {
        answers: Object.fromEntries(
          Object.keys(questions).map((id) => [id, { type: 'choice', choice: answer, probabilities }]),
        ),
        warnings: [],
      };
    },
  });
  const cheap = new MockLanguageModelV4({
    modelId: LLM,
    async doGenerate({ prompt }) {
      const { answer } = await recorded(
        LLM,
        prompt.at(-1).content[0].text.slice('<state>\n'.length, -'\n</state>'.length),
      );
      const text = JSON.stringify({ q1: answer ?? 'other' });
      const response = { body: { choices: [{ logprobs: { content: [{ token: text, logprob: 0 }] } }] } };
      return {
        content: [{ type: 'text', text }],
        finishReason: { unified: 'stop' },
        usage: { inputTokens: {}, outputTokens: {} },
        response,
        warnings: [],
      };
    },
  });
  return { decider, cheap, bill };
}

/** At the default thresholds for a 5% bound, through the real retries, with a deadline of 10 s. */
export async function failing({ question, rowsOf, cascadeWith }) {
  const items = itemsOf(rowsOf);
  const results = {};
  for (const rate of [0, 0.1]) {
    const { bill, ...models } = recordedModels(items, question, rate);
    const cascade = cascadeWith({ ...models, refit: false });
    const [queue, scored, asked] = [shuffled(items, 0), [], { ...question, maxError: 0.05 }];
    const work = async () => {
      for (let item = queue.pop(); item; item = queue.pop())
        scored.push({ gold: item.gold, ...(await cascade.decide(item.state, asked, { timeoutMs: 10_000 })) });
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    results[`${rate * 100}% fail`] = {
      accuracy: mean(scored.map(({ answer, gold }) => answer === gold)),
      undecided: mean(scored.map(({ answer }) => answer === null)),
      usdPerThousand: round((bill.usd / items.length) * 1000),
      p95Ms: percentile(
        scored.map(({ ms }) => ms),
        0.95,
      ),
    };
  }
  const alone = items.map(({ models }) => models[LLM]);
  return {
    ...results,
    'LLM alone': {
      usdPerThousand: round(mean(alone.map((record) => record.cost_usd)) * 1000),
      p95Ms: percentile(
        alone.map((record) => record.latency_ms),
        0.95,
      ),
    },
  };
}
