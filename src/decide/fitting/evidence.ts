import { agree } from '../answers.ts';
import type { Case } from '../log/cases.ts';
import { type Attempt, type DecisionEntry, totalUsd } from '../log/entries.ts';
import type { Answer } from '../question.ts';
import { TIERS, type TierName } from '../tiers/tier.ts';
import type { Evidence } from './threshold.ts';

export const MAX_TRIALS = 2000;

const isAbove = (attempt: Attempt, tier: TierName): boolean => TIERS.indexOf(attempt.tier) > TIERS.indexOf(tier);

/** The word of the highest chat model above `tier` that was sure. The decider's is never taken for the truth. */
export function secondOpinion(decision: DecisionEntry | undefined, tier: TierName): Attempt | undefined {
  return decision?.attempts.findLast(
    (attempt) => attempt.accepted && isAbove(attempt, tier) && isAbove(attempt, 'decider'),
  );
}

/**
 * Whether a case's truth came to be known however easy it was. Those known only because a tier was unsure are the hard
 * ones, and say nothing of the answers that it was sure of.
 */
export function isFairSample({ decision, label }: Case): boolean {
  if (!decision || decision.sampled || decision.shadow || (label && label.by !== 'person')) return true;
  const teacher = label ? 'person' : secondOpinion(decision, 'decider')?.tier;
  return decision.attempts.every(({ tier, threshold }) => tier === teacher || typeof threshold !== 'number');
}

/** The trials of each hosted model that has answered a question. */
export function hostedEvidence(cases: readonly Case[]): Evidence[] {
  const byModel = new Map<string, Evidence & { escalations: number[] }>();
  for (const known of cases) {
    const { decision, label } = known;
    for (const { tier, model, answer, confidence = 0, audit, accepted } of decision?.attempts ?? []) {
      if (!decision || !model || answer === undefined || audit || tier === 'local') continue;
      const evidence = byModel.get(`${tier} ${model}`) ?? { tier, model, trials: [], escalations: [] };
      byModel.set(`${tier} ${model}`, evidence);
      const above = decision.attempts.filter((attempt) => isAbove(attempt, tier) && attempt.model);
      const usd = accepted || above.length === 0 ? null : totalUsd(above);
      if (usd !== null) evidence.escalations.push(usd);
      const truth: Answer | undefined =
        label?.answer ?? decision.shadow?.answer ?? secondOpinion(decision, tier)?.answer;
      if (truth !== undefined && isFairSample(known))
        evidence.trials.push({ confidence, wrong: !agree(answer, truth) });
    }
  }
  return [...byModel.values()].map(({ escalations, trials, ...evidence }) => ({
    ...evidence,
    trials: trials.slice(-MAX_TRIALS),
    escalateUsd: escalations.length > 0 ? escalations.reduce((sum, usd) => sum + usd) / escalations.length : undefined,
  }));
}
