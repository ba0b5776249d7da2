import { NO_TOKENS, type Tokens } from '../../models/prices.ts';
import type { CallEntry, History } from './entries.ts';

export interface Cost extends Tokens {
  model: string;
  role: string;
  tier: CallEntry['tier'];
  /** Null if the price of what it served is unknown. */
  usd: number | null;
  calls: number;
  failedCalls: number;
  /** Calls that `usd` leaves out, such as one that timed out and may yet be billed. */
  unpricedCalls: number;
  tokenShare: number;
  /** Of the spending that is known. */
  spendShare: number | null;
  inputPerOutput: number | null;
}

/** Spending by model, role and tier, as calls are added. */
export class CostTally {
  readonly #groups = new Map<string, Omit<Cost, 'tokenShare' | 'spendShare' | 'inputPerOutput'>>();

  add(call: CallEntry): void {
    const { model, role, tier } = call;
    const key = JSON.stringify([model, role, tier]);
    const cost = this.#groups.get(key) ?? {
      model,
      role,
      tier,
      ...NO_TOKENS,
      usd: 0,
      calls: 0,
      failedCalls: 0,
      unpricedCalls: 0,
    };
    this.#groups.set(key, cost);
    for (const kind of Object.keys(NO_TOKENS) as (keyof Tokens)[]) cost[kind] += call[kind];
    cost.calls++;
    if (call.error) cost.failedCalls++;
    if (call.usd === null) cost.unpricedCalls++;
    if (cost.usd !== null) cost.usd = call.usd === null && call.inputTokens > 0 ? null : cost.usd + (call.usd ?? 0);
  }

  /** Dearest first. */
  costs(): Cost[] {
    const costs = [...this.#groups.values()].map((cost) =>
      cost.usd === 0 && cost.unpricedCalls > 0 ? { ...cost, usd: null } : cost,
    );
    const tokens = costs.reduce((sum, cost) => sum + cost.inputTokens + cost.outputTokens, 0);
    const usd = costs.reduce((sum, cost) => sum + (cost.usd ?? 0), 0);
    return costs
      .map((cost) => ({
        ...cost,
        tokenShare: (cost.inputTokens + cost.outputTokens) / (tokens || 1),
        spendShare: cost.usd === null ? null : cost.usd / (usd || 1),
        inputPerOutput: cost.outputTokens > 0 ? cost.inputTokens / cost.outputTokens : null,
      }))
      .sort((a, b) => (b.usd ?? 0) - (a.usd ?? 0) || b.tokenShare - a.tokenShare);
  }
}

export async function costsIn(history: History, since = ''): Promise<Cost[]> {
  const tally = new CostTally();
  for await (const calls of history.read(['call'])) for (const call of calls) if (call.time >= since) tally.add(call);
  return tally.costs();
}
