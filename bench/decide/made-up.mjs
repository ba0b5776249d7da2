import { noul } from '../../dist/decide.js';
import { draw, mean, percentile, round, scripted } from './support.mjs';

const RUNS = 300;
const MAX_ERROR = 0.05;

/** For confidence spread evenly from 0 to 1: the chance that an answer is wrong, and the true error from a threshold up. */
const WORLDS = {
  'sure is right': { wrong: (c) => 0.6 * (1 - c) ** 2, errorFrom: (t) => 0.2 * (1 - t) ** 2 },
  'just past the bound at any confidence': { wrong: () => 0.0501, errorFrom: () => 0.0501 },
};

/** How often a threshold that is called proven breaks its bound. It claims at most 5%. */
export async function bound({ cascadeWith }) {
  const question = noul('Is it so?', { maxError: MAX_ERROR, minConfidence: 0 });
  const results = {};
  for (const [name, world] of Object.entries(WORLDS)) {
    for (const trials of [100, 1000]) {
      const thresholds = [];
      for (let run = 0; run < RUNS; run++) {
        const confidence = (state) => draw(name, trials, run, state);
        const cascade = cascadeWith({
          decider: scripted((state) => [true, (1 + confidence(state)) / 2]),
          refit: false,
        });
        for (let state = 0; state < trials; state++) {
          await cascade.compare(state, question, {
            answer: draw('truth', name, trials, run, state) >= world.wrong(confidence(state)),
          });
        }
        const [{ basis, threshold }] = (await cascade.calibrate())[0].tiers;
        if (basis === 'proven') thresholds.push(threshold);
      }
      const broken = thresholds.filter((threshold) => world.errorFrom(threshold) > MAX_ERROR).length;
      results[`${name}, ${trials} trials`] = { runs: RUNS, proven: thresholds.length, broken };
    }
  }
  return results;
}

/** A whole decision, redaction and logging included, with a tier that answers at once. */
export async function overhead({ question, rowsOf, cascadeWith }) {
  const cascade = cascadeWith({ cheap: scripted(() => ['other', 0.99]) });
  const times = [];
  for (const { state } of rowsOf('banking77-stream.jsonl')) {
    const started = performance.now();
    await cascade.decide(state, question);
    times.push(performance.now() - started);
  }
  return { meanMs: round(mean(times)), p95Ms: percentile(times, 0.95) };
}
