import { describe, expect, it } from 'vitest';
import { chanceOfAtMost, provenCuts, trialsNeeded } from '../../src/decide/fitting/bound.ts';
import { thresholdFor } from '../../src/decide/fitting/threshold.ts';
import { seededRandom } from '../../src/decide/shuffle.ts';
import { CAUSE, cascadeWith, scripted } from '../support/cascade.ts';

const trialsOf = (count, confidence, wrong = 0) =>
  Array.from({ length: count }, (_, index) => ({ confidence, wrong: index < wrong }));
const fitOn = (trials, stakes = {}) => thresholdFor(stakes, { tier: 'cheap', model: 'v1', trials }, false);

describe('a fitted threshold', () => {
  it('rests on the binomial tail', () => {
    expect(chanceOfAtMost(2, 10, 0.5)).toBeCloseTo(56 / 1024, 12);
    expect(chanceOfAtMost(1000, 2000, 0.5)).toBeCloseTo(0.5089, 4);
    expect([0.1, 0.05, 0.01].map((bound) => trialsNeeded(bound))).toEqual([29, 59, 299]);
  });

  it('breaks its bound in at most one run of twenty', () => {
    const random = seededRandom(3);
    // An answer is wrong with probability 0.6 (1 - confidence)², so the error from 0.5 up is just 5%.
    const draw = () => ((confidence) => ({ confidence, wrong: random() < 0.6 * (1 - confidence) ** 2 }))(random());
    const thresholds = Array.from(
      { length: 400 },
      () => provenCuts(Array.from({ length: 1000 }, draw), 0.05).at(-1)?.threshold ?? 1,
    );
    expect(thresholds.filter((threshold) => threshold < 0.5).length).toBeLessThanOrEqual(20);
    expect(thresholds.filter((threshold) => threshold < 0.7).length).toBeGreaterThan(200);
  });

  it('needs enough trials', () => {
    expect(fitOn(trialsOf(58, 0.7), { maxError: 0.05 })).toMatchObject({ basis: 'too little data', threshold: 0.9 });
    expect(fitOn(trialsOf(59, 0.7), { maxError: 0.05 })).toMatchObject({ basis: 'proven', threshold: 0.7 });
    expect(fitOn(trialsOf(100, 1, 20))).toMatchObject({ basis: 'too many errors', threshold: null });
  });

  it('weighs a wrong answer against going up, and never goes under the floor of its action', () => {
    const trials = [...trialsOf(100, 0.6, 10), ...trialsOf(500, 0.95)];
    expect(fitOn(trials, { wrongUsd: 0.05, escalateUsd: 0.01 }).threshold).toBe(0.6);
    expect(fitOn(trials, { wrongUsd: 1, escalateUsd: 0.01 }).threshold).toBe(0.95);
    expect(fitOn(trials, { action: 'destructive' }).threshold).toBe(0.95);
  });

  it('does not let a long good record hide drift', () => {
    expect(fitOn([...trialsOf(1900, 1), ...trialsOf(100, 1, 25)])).toMatchObject({ drifted: true, threshold: null });
  });
});

describe('calibrating from the log', () => {
  // Right at confidence 0.95, and wrong at 0.6.
  const script = (state) => (state % 4 ? ['code', 0.95] : ['network', 0.6]);

  it('raises a threshold by audits, for that model and wording alone', async () => {
    const decider = scripted(script);
    const cascade = cascadeWith({ decider, frontier: scripted(() => ['code', 1]), auditShare: 0.5 });
    for (let state = 0; state < 400; state++) await cascade.decide(state, CAUSE);
    const [{ tiers, examples }] = await cascade.calibrate();
    expect([tiers[0], examples]).toMatchObject([{ tier: 'decider', basis: 'proven', threshold: 0.95 }, 0]);
    const thresholdOn = async (question) => (await cascade.decide(1000, question)).attempts[0].threshold;
    expect([await thresholdOn(CAUSE), await thresholdOn({ ...CAUSE, instructions: 'Why?' })]).toEqual([0.95, 0.5]);
    decider.model = 'v2';
    expect(await thresholdOn(CAUSE)).toBe(0.5);
  });

  it('counts the audits that the auditor was unsure of', async () => {
    const decider = scripted((state) => [state % 5 ? 'code' : 'disk', 0.95]);
    const cascade = cascadeWith({ decider, cheap: scripted((state) => ['code', state % 5 ? 1 : 0.3]), auditShare: 1 });
    for (let state = 0; state < 200; state++) await cascade.decide(state, CAUSE);
    expect((await cascade.calibrate())[0].tiers[0]).toMatchObject({ trials: 200, basis: 'too many errors' });
  });

  it('counts a repeated state once', async () => {
    const cascade = cascadeWith({ decider: scripted(script), frontier: scripted(() => ['code', 1]), auditShare: 1 });
    for (let repeat = 0; repeat < 100; repeat++) await cascade.decide(1, CAUSE);
    expect((await cascade.calibrate())[0].tiers[0]).toMatchObject({ trials: 1, basis: 'too little data' });
  });

  it('reports what shadow mode could take over, while the old path decides', async () => {
    const cascade = cascadeWith({ decider: scripted(script) });
    for (let state = 0; state < 200; state++)
      expect(await cascade.shadow(state, CAUSE, () => 'code', { usd: 0.01 })).toBe('code');
    await cascade.idle();
    const [{ shadow, examples }] = await cascade.calibrate();
    expect(shadow.bands.filter(({ cases }) => cases)).toEqual([
      { from: 0.9, cases: 150, agreed: 150 },
      { from: 0.5, cases: 50, agreed: 0 },
    ]);
    expect(shadow.handOver).toEqual({
      minConfidence: 0.95,
      share: 0.75,
      disagreement: 0,
      saving: expect.closeTo(0.65),
    });
    expect([examples, await cascade.waiting()]).toEqual([0, []]);
  });
});
