import { cutsOf, type Trial } from './bound.ts';

const BINS = 10;
const MAX_POINTS = 100;

export interface Curves {
  /** How often a tier was right, by how sure it was. */
  reliability: { confidence: number; right: number; trials: number }[];
  /** For each threshold, strictest first: the share of trials that it accepts, and the share of those that are wrong. */
  tradeOff: { threshold: number; coverage: number; error: number }[];
}

export function curvesOf(trials: readonly Trial[]): Curves {
  const bins = Array.from({ length: BINS }, (): Trial[] => []);
  for (const trial of trials) bins[Math.min(BINS - 1, Math.floor(trial.confidence * BINS))]?.push(trial);
  const cuts = cutsOf(trials);
  const stride = Math.ceil(cuts.length / MAX_POINTS);
  return {
    reliability: bins
      .filter((bin) => bin.length > 0)
      .map((bin) => ({
        confidence: bin.reduce((sum, { confidence }) => sum + confidence, 0) / bin.length,
        right: bin.filter(({ wrong }) => !wrong).length / bin.length,
        trials: bin.length,
      })),
    tradeOff: cuts
      .filter((_, at) => at % stride === 0 || at === cuts.length - 1)
      .map(({ threshold, accepted, wrong }) => ({
        threshold,
        coverage: accepted / trials.length,
        error: wrong / accepted,
      })),
  };
}
