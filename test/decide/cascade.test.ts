import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Cascade, choice, noul, score } from '../../src/decide/index.ts';
import { CAUSE, cascadeWith, scripted } from '../support/cascade.ts';
import { folderWith } from '../support/files.ts';

const sure = (answer, more) => scripted(() => [answer, 1], more);

describe('the cascade', () => {
  it('stops at the first tier that is sure', async () => {
    const [decider, cheap, frontier] = [scripted(() => ['code', 0.4]), sure('network'), sure('disk')];
    const decision = await cascadeWith({ decider, cheap, frontier }).decide('timed out', CAUSE);
    expect(decision).toMatchObject({ answer: 'network', confidence: 1, settledBy: 'cheap', usd: 0.002 });
    expect(decision.attempts).toMatchObject([{ tier: 'decider', threshold: 0.5, accepted: false }, { accepted: true }]);
    expect(frontier.asked).toEqual([]);
  });

  it('asks many questions in one call, and sends up only the unsure', async () => {
    const questions = { cause: CAUSE, retry: noul('Retry?'), harm: score('How bad?', ['low', 'middling', 'high']) };
    const decider = scripted((_, { type }) => ({ choice: ['code', 0.9], noul: [true, 0.2], score: [2, 0.9] })[type]);
    const cheap = sure(false);
    const { cause, retry, harm } = await cascadeWith({ decider, cheap }).decide({ log: 'x' }, questions);
    expect([cause.answer, retry.answer, harm.answer]).toEqual(['code', false, 1.9]);
    expect([decider.asked.length, cheap.asked]).toEqual([1, [{ state: { log: 'x' }, questions: [questions.retry] }]]);
  });

  it('asks the rule first, and goes on if it is silent, throws or gives no option', async () => {
    const rule = (state) => ({ a: 'disk', c: 'nonsense' })[state] ?? (state === 'd' ? JSON.parse('{') : undefined);
    const cascade = cascadeWith({ cheap: sure('code') });
    const decisions = await Promise.all([...'abcd'].map((state) => cascade.decide(state, { ...CAUSE, rule })));
    expect(decisions.map(({ settledBy }) => settledBy)).toEqual(['rule', 'cheap', 'cheap', 'cheap']);
  });

  it.each([
    [{}, 0.5, 'code'],
    [{}, 0.49, null],
    [{ action: 'destructive' }, 0.89, null],
    [{ action: 'destructive' }, 0.9, 'code'],
    [{ action: 'irreversible' }, 1, null],
    [{ action: 'irreversible', rule: () => 'code' }, 1, null],
    [{ minConfidence: 0.7 }, 0.6, null],
  ])('at stakes %j and confidence %d answers %s', async (stakes, confidence, answer) => {
    const decision = await cascadeWith({ cheap: scripted(() => ['code', confidence]) }).decide('x', {
      ...CAUSE,
      ...stakes,
    });
    expect(decision).toMatchObject(answer ? { answer } : { answer, settledBy: 'person', suggestion: 'code' });
  });

  it("keeps what waits, and gives a person's answer to the same state from then on", async () => {
    const data = folderWith();
    const [cascade, other] = [cascadeWith({ data }), cascadeWith({ data })];
    const decision = await cascade.decide({ b: 1, a: 2 }, CAUSE);
    await cascade.decide({ a: 2, b: 1 }, CAUSE);
    expect(await other.waiting()).toMatchObject([{ id: decision.id, state: { a: 2, b: 1 } }]);
    await expect(other.answer(decision.id, 'gremlins')).rejects.toThrow('must be one of');
    await other.answer(decision.id, 'Disk');
    expect([cascade.answerTo(decision), await cascade.waiting()]).toEqual(['disk', []]);
    expect(await cascade.decide({ a: 2, b: 1 }, CAUSE)).toMatchObject({ answer: 'disk', settledBy: 'person' });
  });

  it('asks a person about the irreversible every time', async () => {
    const replies = [true, null];
    const cascade = cascadeWith({ cheap: sure(true), person: () => replies.shift() });
    const question = noul('Drop the table?', { action: 'irreversible' });
    const [first, second] = [await cascade.decide('x', question), await cascade.decide('x', question)];
    expect([first.answer, first.settledBy, second.answer, cascade.answerTo(second)]).toEqual([
      true,
      'person',
      null,
      null,
    ]);
    expect(await cascade.waiting()).toHaveLength(1);
  });

  it('redacts a state before it is sent or logged', async () => {
    const [data, cheap] = [folderWith(), sure('code')];
    const state = {
      log: 'DB_PASSWORD=hunter2',
      headers: { Authorization: 'Basic aHVudGVyMg' },
      apiKey: 'hunter2',
      tokens: 5,
    };
    await cascadeWith({ data, cheap }).decide(state, CAUSE);
    const folder = join(data, 'decisions/log');
    expect(JSON.stringify(cheap.asked) + readFileSync(join(folder, readdirSync(folder)[0]))).not.toMatch(
      /hunter2|aHVudGVyMg/,
    );
    expect(cheap.asked[0].state.tokens).toBe(5);
  });

  it.each([
    [{ lines: ['-----BEGIN RSA PRIVATE KEY-----', 'hunter2'.repeat(9), '-----END RSA PRIVATE KEY-----'] }],
    [{ argv: ['mysql', '--password', 'hunter2'] }],
    [{ env: [{ name: 'DB_PASSWORD', value: 'hunter2' }] }],
    [{ headers: { authorization: ['Basic hunter2'] }, raw: [['x-api-key', 'hunter2']] }],
    [{ password: { value: 'hunter2' }, secret: ['hunter2'] }],
  ])('finds the secret in %j', async (state) => {
    const cheap = sure('code');
    await cascadeWith({ cheap }).decide(state, CAUSE);
    expect(JSON.stringify(cheap.asked[0].state)).not.toContain('hunter2');
  });

  it('reads what JSON would lose of a state, or refuses it', async () => {
    const cheap = sure('code');
    const cascade = cascadeWith({ cheap });
    await cascade.decide(
      { error: new Error('ETIMEDOUT'), tags: new Set(['a', 'b']), sizes: new Map([['a', 1n]]) },
      CAUSE,
    );
    expect(cheap.asked[0].state).toEqual({
      error: { name: 'Error', message: 'ETIMEDOUT' },
      tags: ['a', 'b'],
      sizes: { a: '1' },
    });
    await expect(cascade.decide(Promise.resolve('x'), CAUSE)).rejects.toThrow('holds a Promise');
  });

  it('takes one approval for one irreversible action, and none for a mistyped id', async () => {
    const [cascade, question] = [cascadeWith(), noul('Refund?', { action: 'irreversible' })];
    const decisions = [await cascade.decide('$500', question), await cascade.decide('$500', question)];
    await cascade.answer(decisions[0].id, true);
    expect(decisions.map((decision) => cascade.answerTo(decision))).toEqual([true, null]);
    await expect(cascade.answer(decisions[1].id.replace(/-.*/, `-${'0'.repeat(16)}`), true)).rejects.toThrow(
      'no decision',
    );
  });

  it('has a share of confident answers checked, by a model that wins if it disagrees', async () => {
    const frontier = sure('disk');
    const cascade = cascadeWith({ decider: sure('code'), frontier, auditShare: 0.1 });
    const decisions = await Promise.all(Array.from({ length: 1000 }, (_, index) => cascade.decide(index, CAUSE)));
    expect(Math.abs(frontier.asked.length - 100)).toBeLessThan(30);
    expect(decisions.filter(({ answer }) => answer === 'disk')).toHaveLength(frontier.asked.length);
  });

  it('offers the sample to a person where no model can check it', async () => {
    const cascade = cascadeWith({ cheap: sure('code'), auditShare: 1 });
    await cascade.decide('x', CAUSE);
    expect([await cascade.waiting(), await cascade.waiting({ checks: true })]).toMatchObject([
      [],
      [{ suggestion: 'code' }],
    ]);
  });

  it('leaves time for the next tier when one never answers', async () => {
    const decider = { ask: () => new Promise(() => {}) };
    const decision = await cascadeWith({ decider, cheap: sure('code') }).decide('x', CAUSE, { timeoutMs: 1000 });
    expect(decision).toMatchObject({ answer: 'code', attempts: [{ error: 'no answer in time' }, {}] });
  });

  it.each([[[Number.NaN, 1, 0, 0]], [[0, 0, 0, 0]], [[2, -1, 0, 0]], [[1]]])(
    'takes %j for no answer',
    async (weights) => {
      const cheap = { ask: async () => ({ model: 'v1', answers: [weights] }) };
      expect((await cascadeWith({ cheap }).decide('x', CAUSE)).answer).toBeNull();
    },
  );

  it.each([
    [
      () =>
        choice(
          '?',
          Array.from({ length: 256 }, (_, index) => `o${index}`),
        ),
      '1 to 255',
    ],
    [() => noul('?', { acton: 'irreversible' }), '"acton" is not one of'],
    [() => score('?', ['only']), '2 to 10'],
    [() => noul('?', { maxError: 5 }), 'between 0 and 1'],
  ])('refuses a malformed question', (make, message) => expect(make).toThrow(message));

  it('refuses a misspelt option, and a decision that was not awaited', async () => {
    expect(() => new Cascade({ dayUSD: 1 })).toThrow('"dayUSD" is not one of');
    await expect(cascadeWith({}).outcome(Promise.resolve(), true)).rejects.toThrow('awaited');
  });
});
