import { agree } from '../answers.ts';
import type { Case } from '../log/cases.ts';
import { type Attempt, type DecisionEntry, totalUsd } from '../log/entries.ts';
import { TIERS, type TierName } from '../tiers/tier.ts';
import type { Trial } from './bound.ts';
import type { Evidence } from './threshold.ts';

const MAX_TRIALS = 2000;

const isAbove = (attempt: Attempt, tier: TierName): boolean => TIERS.indexOf(attempt.tier) > TIERS.indexOf(tier);

/**
 * The word of the highest chat model above `tier`, a sure one by preference. An unsure one counts too, or only easy
 * cases would be tried. The decider's word is never taken for the truth.
 */
export function secondOpinion(decision: DecisionEntry | undefined, tier: TierName): Attempt | undefined {
  const above = decision?.attempts.filter(
    (attempt) => attempt.answer !== undefined && isAbove(attempt, tier) && isAbove(attempt, 'decider'),
  );
  return above?.findLast(({ accepted }) => accepted) ?? above?.at(-1);
}

/**
 * Whether a case is like those that reach `tier`, with a truth that came to be known however easy it was. Those known
 * only because a tier was unsure are the hard ones, and say nothing of the answers that it was sure of.
 */
export function isFairSample({ decision, label }: Case, tier: TierName): boolean {
  if (decision?.attempts.some((attempt) => attempt.tier === 'rule' && attempt.accepted)) return false;
  // A correction comes only where an answer was wrong, so it counts only beside the second opinion that it replaces.
  if (label?.by === 'correction' && !secondOpinion(decision, tier)) return false;
  if (!decision || decision.sampled || decision.shadow || label?.by === 'outcome' || label?.by === 'example')
    return true;
  const couldSettle = decision.attempts.filter(({ threshold }) => typeof threshold === 'number');
  return couldSettle.every((attempt) => isAbove(attempt, tier) && isAbove(attempt, 'decider'));
}

interface Gathered extends Pick<Evidence, 'tier' | 'model'> {
  /** By the lower tiers that were in use, since a tier gets harder cases once another takes the easy ones. */
  trials: Map<string, Trial[]>;
  latest: string;
  escalations: number[];
}

function gather(gathered: Gathered, { tier, answer, confidence = 0, accepted }: Attempt, known: Case): void {
  const { decision, label } = known;
  const attempts = decision?.attempts ?? [];
  const above = attempts.filter((attempt) => isAbove(attempt, tier) && attempt.model);
  const usd = accepted || above.length === 0 ? null : totalUsd(above);
  if (usd !== null) gathered.escalations.push(usd);
  const inUse = attempts.filter(
    (attempt) =>
      attempt.tier !== 'rule' && attempt.tier !== tier && !isAbove(attempt, tier) && attempt.threshold !== null,
  );
  gathered.latest = inUse.map((attempt) => attempt.tier).join();
  const truth = label?.answer ?? decision?.shadow?.answer ?? secondOpinion(decision, tier)?.answer;
  if (answer === undefined || truth === undefined || !isFairSample(known, tier)) return;
  const trials = gathered.trials.get(gathered.latest) ?? [];
  trials.push({ confidence, wrong: !agree(answer, truth) });
  gathered.trials.set(gathered.latest, trials);
}

/** The trials of each hosted model that has answered a question. */
export function hostedEvidence(cases: readonly Case[]): Evidence[] {
  const byModel = new Map<string, Gathered>();
  for (const known of cases) {
    for (const attempt of known.decision?.attempts ?? []) {
      const { tier, model, audit } = attempt;
      if (!model || audit || tier === 'local') continue;
      const gathered = byModel.get(`${tier} ${model}`) ?? {
        tier,
        model,
        trials: new Map(),
        latest: '',
        escalations: [],
      };
      byModel.set(`${tier} ${model}`, gathered);
      gather(gathered, attempt, known);
    }
  }
  return [...byModel.values()].map(({ tier, model, trials, latest, escalations }) => ({
    tier,
    model,
    trials: trials.get(latest)?.slice(-MAX_TRIALS) ?? [],
    escalateUsd: escalations.length > 0 ? escalations.reduce((sum, usd) => sum + usd) / escalations.length : undefined,
  }));
}
