import { agree, certainly, type Distribution, labelsOf, normalised, readDistribution } from './answers.ts';
import type { Fit } from './fitting/fits.ts';
import { type Attempt, type Decision, now, totalUsd } from './log/entries.ts';
import type { Answer, Question } from './question.ts';
import type { TierName } from './tiers/tier.ts';

type Spent = Pick<Attempt, 'usd' | 'ms'>;

function byLabel(question: Question, distribution: Distribution): Record<string, number> {
  const rounded = labelsOf(question).map(
    (label, at) => [label, Math.round((distribution[at] as number) * 1e4) / 1e4] as const,
  );
  return Object.fromEntries(rounded.filter(([, p]) => p > 0).sort(([, a], [, b]) => b - a));
}

function shortfall({ tier, error, confidence, threshold }: Attempt): string {
  if (error) return `${tier}: ${error}`;
  return `${tier}: ${threshold === null ? 'not proven within the bound' : `confidence ${confidence?.toFixed(2)}, needs ${threshold?.toFixed(2)}`}`;
}

/** One question on its way up the tiers. */
export class Pending {
  readonly id: string;
  readonly key: string;
  readonly question: Question;
  readonly fit: Fit;
  readonly sampled: boolean;
  readonly attempts: Attempt[] = [];

  constructor(parts: Pick<Pending, 'id' | 'key' | 'question' | 'fit' | 'sampled'>) {
    ({ id: this.id, key: this.key, question: this.question, fit: this.fit, sampled: this.sampled } = parts);
  }

  get accepted(): Attempt[] {
    return this.attempts.filter(({ accepted }) => accepted);
  }

  /** It has a model's confident answer, was drawn to be checked, and hasn't been yet. */
  get needsAudit(): boolean {
    return this.sampled && this.accepted.length === 1 && this.accepted[0]?.model !== undefined;
  }

  get localThreshold(): number | null {
    return this.fit.localThreshold(this.question);
  }

  get needsPerson(): boolean {
    const last = this.accepted.at(-1);
    return !last || (this.question.action === 'irreversible' && last.tier !== 'person');
  }

  /** Notes the word of a rule or a person, which needs no threshold. */
  told(tier: TierName, answer: Answer, ms: number): void {
    const probabilities = byLabel(this.question, certainly(this.question, answer));
    this.attempts.push({ tier, answer, confidence: 1, probabilities, accepted: true, usd: 0, ms });
  }

  failed(tier: TierName, error: string, spent: Spent): void {
    this.attempts.push({
      tier,
      ...(tier === 'local' && { threshold: this.localThreshold }),
      accepted: false,
      error,
      ...spent,
    });
  }

  answered(
    weights: Distribution,
    by: { tier: TierName; model: string; teaches: boolean; isTop: boolean },
    spent: Spent,
  ): void {
    const { tier, model, teaches, isTop } = by;
    const distribution = normalised(weights, labelsOf(this.question).length);
    const { answer, confidence } = readDistribution(this.question, distribution);
    const threshold = this.fit.threshold(this.question, tier, model, isTop);
    this.attempts.push({
      tier,
      model,
      answer,
      confidence,
      probabilities: byLabel(this.question, distribution),
      threshold,
      accepted: threshold !== null && confidence >= threshold && confidence > 0,
      ...(this.accepted.length > 0 && { audit: true }),
      ...(teaches && { teaches }),
      ...spent,
    });
  }

  decision(ms: number): Decision {
    const { id, attempts } = this;
    const [first, last] = [this.accepted[0], this.accepted.at(-1)];
    // An auditor that agrees changes nothing. One that doesn't is the better judge.
    const isUpheld = last?.audit && agree(first?.answer as Answer, last.answer as Answer);
    const best = (isUpheld ? first : last) ?? attempts.findLast(({ answer }) => answer !== undefined);
    const { answer, confidence = 0, probabilities } = best ?? {};
    const rest = { ...(probabilities && { probabilities }), attempts, usd: totalUsd(attempts), ms, time: now() };
    if (best && !this.needsPerson) return { id, answer: answer as Answer, confidence, settledBy: best.tier, ...rest };
    const reasons = this.question.action === 'irreversible' ? ['the action is irreversible'] : attempts.map(shortfall);
    const why = reasons.join('; ') || 'no rule, example or model can answer it yet';
    return {
      id,
      answer: null,
      confidence,
      settledBy: 'person',
      ...(answer !== undefined && { suggestion: answer }),
      why,
      ...rest,
    };
  }
}
