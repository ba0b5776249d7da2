import type { Stakes } from '../question.ts';
import type { TierName } from '../tiers/tier.ts';
import { type Cut, chanceOfAtMost, provenCuts, type Trial, trialsNeeded } from './bound.ts';

export const DEFAULT_MAX_ERROR = 0.05;
const MIN_CONFIDENCE = { reversible: 0.5, destructive: 0.9, irreversible: 0.5 };
const RECENT_TRIALS = 100;
const DRIFT_RISK = 0.01;

/** What is known of one version of one tier's model, on one question. */
export interface Evidence {
  tier: TierName;
  model: string;
  /** Oldest first. */
  trials: Trial[];
  /** What the tiers above have cost when it was unsure. */
  escalateUsd?: number | undefined;
}

export interface Threshold {
  /** Null if the tier may settle nothing. */
  threshold: number | null;
  /**
   * - `proven`: its error is within the bound
   * - `too little data`: nothing is shown either way, so the default holds
   * - `too many errors`, `too costly`: no threshold will do
   */
  basis: 'proven' | 'too little data' | 'too many errors' | 'too costly';
  trials: number;
  /** How many trials it accepts, and how many of those were wrong. */
  accepted: number;
  wrong: number;
  /** Its latest answers are worse than the bound allows, so only they were counted. */
  drifted: boolean;
}

export const floorOf = ({ minConfidence, action = 'reversible' }: Stakes): number =>
  minConfidence ?? MIN_CONFIDENCE[action];

/** A stated bound asks more of all but the top chat model. The local tier's confidence means nothing unfitted. */
function unfitted(stakes: Stakes, tier: TierName, isTop: boolean): number | null {
  if (tier === 'local') return null;
  return Math.max(
    floorOf(stakes),
    (isTop && tier !== 'decider') || stakes.maxError === undefined ? 0 : 1 - 2 * stakes.maxError,
  );
}

export function cutAt(trials: readonly Trial[], threshold: number): Cut {
  const accepted = trials.filter(({ confidence }) => confidence >= threshold);
  return { threshold, accepted: accepted.length, wrong: accepted.filter(({ wrong }) => wrong).length };
}

/** Of these cuts, the one that saves most against sending everything up. With no prices, the one that accepts most. */
function cheapest(cuts: Cut[], wrongUsd: number | undefined, escalateUsd: number | undefined): Cut | undefined {
  if (wrongUsd === undefined || escalateUsd === undefined) return cuts.at(-1);
  const saving = (cut: Cut): number => cut.accepted * escalateUsd - cut.wrong * wrongUsd;
  return cuts
    .filter((cut) => saving(cut) >= 0)
    .reduce<Cut | undefined>((best, cut) => (best && saving(best) > saving(cut) ? best : cut), undefined);
}

function fitted(stakes: Stakes, { tier, trials, escalateUsd }: Evidence, isTop: boolean): Omit<Threshold, 'drifted'> {
  const maxError = stakes.maxError ?? DEFAULT_MAX_ERROR;
  const floor = floorOf(stakes);
  const never = { threshold: null, trials: trials.length, accepted: 0, wrong: 0 };
  const proven = provenCuts(
    trials.filter(({ confidence }) => confidence >= floor),
    maxError,
  );
  if (proven.length > 0) {
    const cut = cheapest(proven, stakes.wrongUsd, stakes.escalateUsd ?? escalateUsd);
    return cut ? { ...never, ...cut, basis: 'proven' } : { ...never, basis: 'too costly' };
  }
  const threshold = unfitted(stakes, tier, isTop);
  const seen = cutAt(trials, threshold ?? floor);
  const isEnough =
    seen.accepted >= trialsNeeded(maxError) || 1 - chanceOfAtMost(seen.wrong - 1, seen.accepted, maxError) < DRIFT_RISK;
  if (isEnough && seen.wrong > seen.accepted * maxError) return { ...never, basis: 'too many errors' };
  return { ...never, ...(threshold !== null && seen), basis: 'too little data' };
}

/** The confidence that a tier needs for these stakes. `isTop` means that only a person stands above it. */
export function thresholdFor(stakes: Stakes, evidence: Evidence, isTop: boolean): Threshold {
  const overall = fitted(stakes, evidence, isTop);
  const recent = evidence.trials.slice(-RECENT_TRIALS);
  const { accepted, wrong } = cutAt(recent, overall.threshold ?? Number.POSITIVE_INFINITY);
  const drifted = 1 - chanceOfAtMost(wrong - 1, accepted, stakes.maxError ?? DEFAULT_MAX_ERROR) < DRIFT_RISK;
  if (!drifted) return { ...overall, drifted };
  return { ...fitted(stakes, { ...evidence, trials: recent }, isTop), drifted };
}
