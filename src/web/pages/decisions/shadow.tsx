import type { ReactNode } from 'react';
import type { Question } from '../../api/types.ts';
import { count, percent, plural } from '../../lib/format.ts';
import { Share } from '../../ui/bars.tsx';
import { Card } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';

type Report = NonNullable<Question['shadow']>;

const COLUMNS: Column<Report['bands'][number]>[] = [
  { name: 'Confidence', kind: 'grow', cell: ({ from }) => `From ${from}` },
  { name: 'Cases', kind: 'number', cell: ({ cases }) => count(cases) },
  { name: 'Agreed with the old path', cell: ({ agreed, cases }) => <Share of={agreed / cases} tone="green" /> },
];

function verdictOf({ handOver }: Report): string {
  if (!handOver) return 'Nothing is yet proven safe to hand over.';
  const { share, minConfidence, disagreement, saving } = handOver;
  const saved =
    saving === null ? '' : ` That ${saving < 0 ? 'adds' : 'saves'} ${percent(Math.abs(saving))} of the old bill.`;
  return `${percent(share)} could be handed over from confidence ${minConfidence.toFixed(2)}, disagreeing on ${percent(disagreement)}.${saved}`;
}

export function Shadow({ shadow }: { shadow: Question['shadow'] }): ReactNode {
  return (
    <Card title="Shadow mode" note={shadow && plural(shadow.cases, 'case')}>
      {shadow ? (
        <>
          <p className="card-body">{verdictOf(shadow)}</p>
          <Table
            label="Agreement by confidence"
            columns={COLUMNS}
            rows={shadow.bands.filter(({ cases }) => cases > 0)}
          />
        </>
      ) : (
        <p className="card-body muted">
          <span>
            This question has not run beside an old path. <code>culprit decide --shadow</code> compares the two.
          </span>
        </p>
      )}
    </Card>
  );
}
