import { Cpu } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cost } from '../../api/types.ts';
import { compact, count, dollars, percent, sumOf } from '../../lib/format.ts';
import { Share } from '../../ui/bars.tsx';
import { Card } from '../../ui/page.tsx';
import { type Column, Named, Table } from '../../ui/table.tsx';

const knownUsd = (costs: Cost[]): number => sumOf(costs, ({ usd }) => usd ?? 0);

export const tokensOf = (costs: Cost[]): number =>
  sumOf(costs, ({ inputTokens, outputTokens }) => inputTokens + outputTokens);

export function spendOf(costs: Cost[]): string {
  const isWhole = costs.every(({ unpricedCalls }) => unpricedCalls === 0);
  if (isWhole) return dollars(knownUsd(costs));
  return knownUsd(costs) > 0 ? `≥ ${dollars(knownUsd(costs))}` : 'unknown';
}

const MODEL_COLUMNS: Column<Cost>[] = [
  { name: 'Model', kind: 'grow', cell: ({ model, role, tier }) => <Named name={model} under={`${role} · ${tier}`} /> },
  { name: 'Calls', kind: 'number wide', cell: ({ calls }) => count(calls) },
  { name: 'Tokens in', kind: 'number', cell: ({ inputTokens }) => compact(inputTokens) },
  {
    name: 'Cached',
    kind: 'number wide',
    cell: ({ inputTokens, cacheReadTokens }) => percent(cacheReadTokens / (inputTokens || 1)),
  },
  { name: 'Tokens out', kind: 'number wide', cell: ({ outputTokens }) => compact(outputTokens) },
  { name: 'Spend', kind: 'number strong', cell: (cost) => spendOf([cost]) },
];

export function Spending({ costs }: { costs: Cost[] }): ReactNode {
  if (costs.length === 0)
    return (
      <Card title="Spend by model">
        <p className="card-body hint">
          <Cpu />
          <span>
            No model has been called. Nothing is sent or spent until you name models, as with{' '}
            <code>CULPRIT_MODELS=anthropic</code>. Each call then shows here, by model, role and tier.
          </span>
        </p>
      </Card>
    );
  const tiers = [...new Set(costs.map(({ tier }) => tier))].map((name) => ({
    name,
    own: costs.filter(({ tier }) => tier === name),
  }));
  const tierColumns: Column<(typeof tiers)[number]>[] = [
    { name: 'Tier', kind: 'grow strong', cell: ({ name }) => name },
    {
      name: 'Share of tokens',
      kind: 'wide',
      cell: ({ own }) => <Share of={tokensOf(own) / (tokensOf(costs) || 1)} tone="grey" />,
    },
    { name: 'Tokens', kind: 'number', cell: ({ own }) => compact(tokensOf(own)) },
    {
      name: 'Share of spend',
      kind: 'wide',
      cell: ({ own }) => <Share of={knownUsd(own) / (knownUsd(costs) || 1)} tone="accent" />,
    },
    { name: 'Spend', kind: 'number strong', cell: ({ own }) => spendOf(own) },
  ];
  return (
    <>
      <Card title="Spend by tier">
        <Table label="Spend by tier" columns={tierColumns} rows={tiers} />
      </Card>
      <Card title="Spend by model">
        <Table label="Spend by model" columns={MODEL_COLUMNS} rows={costs} />
      </Card>
    </>
  );
}
