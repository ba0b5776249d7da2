import type { Cost } from '../../decide/log/costs.ts';
import { table } from './layout.ts';
import { bold, dim, dollars, percent, plural } from './style.ts';
import { hang } from './wrap.ts';

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

export function renderCosts(costs: Cost[]): string[] {
  if (costs.length === 0) return ['No model has been called.'];
  const rows = costs.map(
    ({ model, role, tier, inputTokens, outputTokens, tokenShare, inputPerOutput, usd, spendShare }) => [
      model,
      role,
      tier,
      `${compact.format(inputTokens + outputTokens)} ${percent(tokenShare)}`,
      inputPerOutput === null ? '' : `${compact.format(inputPerOutput)}:1`,
      usd === null ? 'unknown' : `${dollars(usd)} ${percent(spendShare ?? 0)}`,
    ],
  );
  const sum = (of: (cost: Cost) => number): number => costs.reduce((total, cost) => total + of(cost), 0);
  const unpriced = sum((cost) => cost.unpricedCalls);
  const total = `${unpriced > 0 ? 'At least ' : ''}${dollars(sum((cost) => cost.usd ?? 0))}`;
  const cached = percent(sum((cost) => cost.cacheReadTokens) / (sum((cost) => cost.inputTokens) || 1));
  return [
    ...table(['model', 'role', 'tier', 'tokens', 'in:out', 'spend'], rows),
    '',
    `${bold(total)} for ${plural(
      sum((cost) => cost.calls),
      'call',
    )}, with ${cached} of input read from the cache`,
    ...(unpriced > 0
      ? hang(
          '',
          dim(`The cost of ${plural(unpriced, 'call')} is unknown. "prices" in the config file adds a model's price.`),
        )
      : []),
  ];
}
