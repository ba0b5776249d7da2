import type { Question } from '../question.ts';
import { TIERS, type TierName } from '../tiers/tier.ts';
import { type Curves, curvesOf } from './curves.ts';
import type { Learnt } from './fits.ts';
import { cutAt, type Evidence, type Threshold, thresholdFor } from './threshold.ts';

/** The threshold that a tier works under now, and how it does on the trials. */
export interface TierStanding extends Curves, Threshold {
  tier: TierName;
  model: string;
}

/** Thresholds come from the last fit, as they do for a decision. Hosted tiers' trials may be newer than it. */
export function standingsOf(question: Question, learnt: Learnt, hosted: Evidence[], top: TierName): TierStanding[] {
  return [...learnt.evidence.filter(({ tier }) => tier === 'local'), ...hosted]
    .sort((a, b) => TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier))
    .map(({ tier, model, trials }) => {
      const fitted = learnt.evidence.find((known) => known.tier === tier && known.model === model);
      const inForce = thresholdFor(question, fitted ?? { tier, model, trials: [] }, tier === top);
      const { accepted, wrong } = cutAt(trials, inForce.threshold ?? Number.POSITIVE_INFINITY);
      return { tier, model, ...inForce, trials: trials.length, accepted, wrong, ...curvesOf(trials) };
    });
}
