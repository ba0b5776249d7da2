import { safeText } from '../../logs/read/redact.ts';
import type { Prices } from '../../models/prices.ts';
import type { Transcript } from '../transcripts/transcript.ts';
import { BUCKETS, type Bucket, bucketOf } from './buckets.ts';
import { Rates } from './rates.ts';
import { type AuditedStep, type Saving, savingsIn } from './savings.ts';

interface Spending {
  steps: number;
  /** These four don't overlap. */
  tokens: { input: number; output: number; cacheWrite: number; cacheRead: number };
  /** At list prices, of the steps whose model has one. Null if none has. */
  usd: number | null;
}

export interface AuditReport extends Spending {
  buckets: Record<Bucket, Spending>;
  savings: Saving[];
  /** Models whose steps `usd` leaves out. */
  unpriced: string[];
}

const sizeOf = ({ tokens }: Pick<AuditedStep, 'tokens'>): number => tokens.inputTokens + tokens.outputTokens;

function spendingOf(steps: AuditedStep[]): Spending {
  const total = (of: (step: AuditedStep) => number): number => steps.reduce((sum, step) => sum + of(step), 0);
  const [cacheWrite, cacheRead] = [
    total(({ tokens }) => tokens.cacheWriteTokens),
    total(({ tokens }) => tokens.cacheReadTokens),
  ];
  const input = total(({ tokens }) => tokens.inputTokens) - cacheWrite - cacheRead;
  const isUnknown = steps.length > 0 && steps.every(({ usd }) => usd === null);
  const tokens = { input, output: total((step) => step.tokens.outputTokens), cacheWrite, cacheRead };
  return { tokens, usd: isUnknown ? null : total(({ usd }) => usd ?? 0), steps: steps.length };
}

/** Where an agent's money went. Of each transcript it keeps a few numbers a step, and no text. */
export class Audit {
  readonly #rates: Rates;
  readonly #steps: { step: AuditedStep; session: string }[] = [];
  readonly #parents = new Map<string, string>();

  constructor(prices?: Prices) {
    this.#rates = new Rates(prices);
  }

  add({ requests, lineage }: Transcript): void {
    if (lineage?.parent) this.#parents.set(lineage.id, lineage.parent);
    for (const { calls, ...request } of requests.filter((each) => sizeOf(each) > 0))
      this.#steps.push({
        step: { ...request, bucket: bucketOf(calls), usd: this.#rates.usd(request) },
        session: lineage?.id ?? '',
      });
  }

  report(): AuditReport {
    const steps = this.#distinctSteps();
    const buckets = BUCKETS.map((bucket) => [bucket, spendingOf(steps.filter((step) => step.bucket === bucket))]);
    const unpriced = new Set(steps.filter(({ usd }) => usd === null).map(({ model }) => safeText(model) || 'unnamed'));
    return {
      ...spendingOf(steps),
      buckets: Object.fromEntries(buckets),
      savings: savingsIn(steps, this.#rates),
      unpriced: [...unpriced],
    };
  }

  /** A resumed or forked session copies its parent's steps, and a sub-agent may replay one as a new request. */
  #distinctSteps(): AuditedStep[] {
    const byKey = new Map<string, AuditedStep>();
    const inMain = new Set(this.#steps.flatMap(({ step }) => (step.isSubAgent ? [] : [step.id])));
    for (const { step, session } of this.#steps) {
      const key = [this.#familyOf(session), step.id, step.attempt].join();
      const isReplay = step.isSubAgent && !session && inMain.has(step.id);
      const known = byKey.get(key);
      if (!isReplay && (!known || sizeOf(step) > sizeOf(known))) byKey.set(key, step);
    }
    return [...byKey.values()];
  }

  #familyOf(session: string): string {
    const line = new Set([session]);
    for (const member of line) line.add(this.#parents.get(member) ?? member);
    return [...line].at(-1) as string;
  }
}
