import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { noul, score } from '../../src/decide/index.ts';
import { distributionFromTokens } from '../../src/decide/tiers/logprobs.ts';
import { CAUSE, cascadeWith, scripted } from '../support/cascade.ts';
import { folderWith } from '../support/files.ts';
import { anthropicFault, chatReply, claudeReply, fault, jevReply, serve } from '../support/model-server.ts';

const jev = ({ url }, more) => ({ model: 'typesafe/jev-1.14.0', baseUrl: url, ...more });
const haiku = ({ url }, more) => ({ model: 'anthropic/claude-haiku-5-5', baseUrl: url, ...more });
const open = ({ url }, more) => ({ model: 'openai/small', baseUrl: url, ...more });
const frontier = () => scripted(() => ['disk', 1], { model: 'big' });

describe('the decider', () => {
  it('answers every kind of question in one request', async () => {
    const server = await serve((body) =>
      jevReply(
        body,
        (_, { type }) => ({ choice: { code: 0.9, disk: 0.1 }, score: { 1: 0.8, 2: 0.2 }, noul: 0.95 })[type],
      ),
    );
    const questions = { cause: CAUSE, harm: score('How bad?', ['low', 'middling', 'high']), retry: noul('Retry?') };
    const decisions = await cascadeWith({ decider: jev(server) }).decide({ log: 'x' }, questions);
    expect(decisions).toMatchObject({
      cause: { answer: 'code' },
      harm: { answer: 1.2 },
      retry: { answer: true, confidence: 0.9 },
    });
    expect(server.requests).toMatchObject([
      { path: '/v1/systemone', body: { model: 'jev-1.14.0', state: { log: 'x' } } },
    ]);
    expect(decisions.cause.usd * 3).toBeCloseTo(0.000042, 9);
  });

  it('is not trusted for favouring the first option', async () => {
    const server = await serve((body) => jevReply(body, ([first]) => ({ [first]: 1 })));
    expect((await cascadeWith({ decider: jev(server) }).decide('x', CAUSE)).answer).toBeNull();
  });

  it('is passed over for a state that it could not read whole', async () => {
    const [server, above, state] = [await serve(() => fault(500)), frontier(), 'word '.repeat(40_000)];
    const { attempts } = await cascadeWith({ decider: jev(server), frontier: above }).decide(state, CAUSE);
    expect([attempts[0].error, server.requests, above.asked[0].state]).toEqual([
      expect.stringContaining('limit'),
      [],
      state,
    ]);
  });

  it.each([[{ model: 'typesafe/jev-latest' }], [{ teaches: true }]])('is refused with %j', (more) => {
    expect(() => cascadeWith({ decider: jev({}, more) })).toThrow(/Pin|may not teach/);
  });
});

describe('a chat model', () => {
  it('is as sure as its samples agree, with the options shuffled', async () => {
    const server = await serve((body) =>
      claudeReply(body, (words) => (body.messages[0].content[0].text.includes('clear') ? 'code' : words[0])),
    );
    const cascade = cascadeWith({ cheap: haiku(server) });
    expect(await cascade.decide('clear', CAUSE)).toMatchObject({ answer: 'code', confidence: 1 });
    expect((await cascade.decide('murky', CAUSE)).confidence).toBeLessThan(0.6);
    expect(new Set(server.requests.map(({ body }) => JSON.stringify(body.system))).size).toBe(3);
  });

  it('is billed with cache reads and writes at their own prices', async () => {
    const cascade = cascadeWith({ cheap: haiku(await serve((body) => claudeReply(body, () => 'code'))) });
    await cascade.decide('x', CAUSE, { role: 'sorter' });
    const [cost] = await cascade.costs();
    expect(cost).toMatchObject({
      model: 'claude-haiku-5-5',
      role: 'sorter',
      tier: 'cheap',
      inputTokens: 7500,
      inputPerOutput: 250,
    });
    expect(cost.usd).toBeCloseTo((3 * (100 * 0.1 + 2000 * 0.01 + 400 * 0.125 + 10 * 0.5)) / 1e6, 10);
  });

  it('takes one sample where the server gives log-probabilities', async () => {
    const tokens = ['{"q1":', { ' "net': 0.8, ' "code': 0.15, ' "d': 0.05 }, 'work', '"}'];
    const server = await serve((body) => chatReply(body, undefined, tokens));
    const decision = await cascadeWith({ cheap: open(server) }).decide('x', CAUSE);
    expect(decision).toMatchObject({
      answer: 'network',
      probabilities: { network: 0.8, code: 0.15, disk: 0.05 },
      usd: null,
    });
    expect(server.requests).toMatchObject([{ path: '/v1/chat/completions', body: { logprobs: true } }]);
  });

  it('votes where the server refuses log-probabilities', async () => {
    const server = await serve((body) =>
      body.logprobs ? fault(400, { error: { message: 'logprobs is not supported' } }) : chatReply(body, () => 'code'),
    );
    expect((await cascadeWith({ cheap: open(server) }).decide('x', CAUSE)).attempts).toMatchObject([
      { answer: 'code', model: 'small ×3' },
    ]);
  });

  it('gets a whole distribution from any split into tokens', () => {
    const words = ['card', 'card_arrival', 'cash', 'other'];
    fc.assert(
      fc.property(
        fc.constantFrom(...words),
        fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 30, maxLength: 30 }),
        (word, sizes) => {
          const letters = [...`{"q1": "${word}"}`];
          const tokens = sizes
            .map((size) => ({ token: letters.splice(0, size).join(''), logprob: -0.01 }))
            .filter(({ token }) => token);
          const distribution = distributionFromTokens(tokens, 'q1', words);
          expect(distribution.reduce((sum, p) => sum + p)).toBeCloseTo(1);
          expect(distribution[words.indexOf(word)]).toBeGreaterThan(0.9);
        },
      ),
    );
  });

  it("sends a provider's key to no other address", async () => {
    vi.stubEnv('OPENAI_API_KEY', 'for-openai');
    const server = await serve((body) => chatReply(body, () => 'code'));
    await cascadeWith({ cheap: open(server) }).decide('x', CAUSE);
    vi.unstubAllEnvs();
    expect(server.requests[0].headers.authorization).not.toContain('for-openai');
  });
});

describe('when a model fails', () => {
  it.each([429, 529])('a %d is retried after the time that it names', async (status) => {
    const server = await serve((body, nth) =>
      nth === 1 ? fault(status, { detail: 'busy' }, { 'retry-after-ms': '5' }) : jevReply(body, () => ({ code: 1 })),
    );
    expect(await cascadeWith({ decider: jev(server) }).decide('x', CAUSE)).toMatchObject({ answer: 'code' });
  });

  it.each([
    ['a wait past the deadline', () => anthropicFault(429, 'rate_limit_error', { 'retry-after': '50' })],
    ['an overload', () => anthropicFault(529, 'overloaded_error', { 'retry-after': '0' })],
    ['a bad key', () => anthropicFault(401, 'authentication_error')],
    ['silence', () => undefined],
    ['a body that is not JSON', () => fault(200, '<html>')],
    ['an answer that is no option', (body) => claudeReply(body, () => 'gremlins')],
    ['a refusal', (body) => claudeReply(body, () => 'code', { stop_reason: 'refusal' })],
    ['an answer cut short', (body) => claudeReply(body, () => 'code', { stop_reason: 'max_tokens' })],
  ])('%s sends the question up', async (_, handle) => {
    const cascade = cascadeWith({ cheap: haiku(await serve(handle)), frontier: frontier() });
    const decision = await cascade.decide('x', CAUSE, { timeoutMs: 3000 });
    expect(decision).toMatchObject({ answer: 'disk', attempts: [{ error: expect.any(String) }, { tier: 'frontier' }] });
  });

  it.each([
    ['down', () => fault(503, { detail: 'down' }, { 'retry-after': '0' }), 9],
    ['silent', () => undefined, 3],
    ['asking for a long wait', () => fault(429, { detail: 'later' }, { 'retry-after': '120' }), 1],
  ])('one that is %s is left alone for a while', async (_, handle, most) => {
    const server = await serve(handle);
    const cascade = cascadeWith({ decider: jev(server, { timeoutMs: 500 }) });
    for (let state = 0; state < 10; state++) expect((await cascade.decide(state, CAUSE)).answer).toBeNull();
    expect(server.requests.length).toBeGreaterThan(0);
    expect(server.requests.length).toBeLessThanOrEqual(most);
  });

  it("one caller's short deadlines don't turn it off for a patient one", async () => {
    let isPatient = false;
    const cascade = cascadeWith({
      cheap: haiku(await serve((body) => (isPatient ? claudeReply(body, () => 'code') : undefined))),
    });
    for (let state = 0; state < 5; state++) await cascade.decide(state, CAUSE, { timeoutMs: 100 });
    isPatient = true;
    expect((await cascade.decide('x', CAUSE)).answer).toBe('code');
  });

  it('calls wait for room that calls in flight have only reserved', async () => {
    const cascade = cascadeWith({
      cheap: haiku(await serve((body) => claudeReply(body, () => 'code'))),
      dayUsd: 0.004,
    });
    const decisions = await Promise.all([1, 2, 3, 4].map((state) => cascade.decide(state, CAUSE)));
    expect(decisions.map(({ confidence }) => confidence)).toEqual([1, 1, 1, 1]);
  });

  it('the cap holds across programs and calls at once, also at an unknown price', async () => {
    const server = await serve((body) => chatReply(body, undefined, ['{"q1": "', { code: 1 }, '"}']));
    const options = { data: folderWith(), cheap: open(server), dayUsd: 0.3 };
    const decisions = await Promise.all(
      Array.from({ length: 20 }, (_, state) => cascadeWith(options).decide(state, CAUSE)),
    );
    expect(server.requests).toHaveLength(2);
    expect(decisions.filter(({ why }) => why?.includes('cap of $0.3'))).toHaveLength(18);
    expect(await cascadeWith(options).costs()).toMatchObject([{ usd: null, spendShare: null, calls: 2 }]);
  });
});
