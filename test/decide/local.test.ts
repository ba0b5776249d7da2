import { describe, expect, it, vi } from 'vitest';
import { CAUSE, cascadeWith, failures, scripted } from '../support/cascade.ts';
import { folderWith } from '../support/files.ts';
import { fault, serve } from '../support/model-server.ts';

const ALL = failures(260);
const [KNOWN, UNSEEN] = [ALL.slice(0, 220), ALL.slice(220)];
const oracle = (more) => scripted((state) => [ALL.find((item) => item.state === state).answer, 1], more);

async function decideAll(cascade, items) {
  const decisions = [];
  for (const { state } of items) decisions.push(await cascade.decide(state, CAUSE));
  return decisions;
}

describe('the local tier, on the real embedding model', () => {
  it('settles what is like its examples, and abstains on what is not', async () => {
    const cascade = cascadeWith();
    expect(await cascade.teach(CAUSE, KNOWN)).toMatchObject({
      examples: 220,
      tiers: [{ basis: 'proven', trials: 110 }],
    });
    const right = (await decideAll(cascade, UNSEEN)).filter(({ answer }, index) => answer === UNSEEN[index].answer);
    expect(right.length).toBeGreaterThan(32);
    expect(await cascade.decide('A recipe for lemon cake', CAUSE)).toMatchObject({
      answer: null,
      why: expect.stringContaining('unlike'),
    });
    expect((await cascade.decide(`${KNOWN[0].state} `.repeat(500), CAUSE)).why).toContain('too long');
  });

  it('is not tried on what a rule settles, nor shadowed on what it was taught', async () => {
    const [cascade, question] = [
      cascadeWith(),
      { ...CAUSE, rule: (state) => (state.includes('api') ? 'code' : undefined) },
    ];
    const [ruled, taught] = [
      KNOWN.filter(({ state }) => question.rule(state)),
      KNOWN.filter(({ state }) => !question.rule(state)),
    ];
    for (const { state, answer } of ruled) await cascade.outcome(await cascade.decide(state, question), answer);
    expect((await cascade.calibrate())[0]).toMatchObject({ examples: ruled.length, tiers: [{ trials: 0 }] });
    cascade.addExamples(question, taught.slice(0, 5));
    for (const { state, answer } of taught.slice(0, 6)) await cascade.compare(state, question, { answer });
    expect((await cascade.calibrate())[0].shadow.cases).toBe(1);
  });

  it('only suggests until it is proven', async () => {
    const cascade = cascadeWith();
    expect((await cascade.teach(CAUSE, KNOWN.slice(0, 60))).tiers).toMatchObject([{ basis: 'too little data' }]);
    expect(await cascade.decide(UNSEEN[0].state, CAUSE)).toMatchObject({ answer: null, suggestion: UNSEEN[0].answer });
  });

  it('takes over by itself from a model that may teach', async () => {
    const cheap = oracle({ teaches: true });
    const cascade = cascadeWith({ cheap, refit: true });
    for (const item of KNOWN) await decideAll(cascade, [item]).then(() => cascade.idle());
    expect((await decideAll(cascade, UNSEEN)).filter(({ settledBy }) => settledBy === 'local').length).toBeGreaterThan(
      30,
    );
  });

  it.each([
    ['the decider', { decider: oracle({ teaches: true }) }],
    ['a model that is not marked', { cheap: oracle() }],
  ])('learns nothing from %s, but learns from outcomes', async (_, tiers) => {
    const cascade = cascadeWith(tiers);
    const decisions = await decideAll(cascade, KNOWN.slice(0, 5));
    await cascade.outcome(decisions[0], 'disk');
    expect((await cascade.calibrate())[0].examples).toBe(1);
  });

  it('says once that it is off if its model cannot be fetched, and loses nothing', async () => {
    const [data, notices] = [folderWith(), []];
    vi.stubEnv('HF_ENDPOINT', (await serve(() => fault(503))).url);
    const cascade = cascadeWith({
      data,
      cheap: oracle(),
      embedding: { cache: folderWith() },
      onNotice: (notice) => notices.push(notice),
    });
    await cascade.teach(CAUSE, KNOWN.slice(0, 10));
    await cascade.calibrate();
    expect((await cascade.decide(UNSEEN[0].state, CAUSE)).settledBy).toBe('cheap');
    vi.unstubAllEnvs();
    expect(notices).toEqual([expect.stringMatching(/local tier is off.*503/)]);
    expect(await cascadeWith({ data }).calibrate()).toMatchObject([{ examples: 10, tiers: [{ tier: 'local' }, {}] }]);
  });
});
