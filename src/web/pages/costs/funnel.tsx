import type { ReactNode } from 'react';
import type { CostReport } from '../../api/types.ts';
import { count, percent } from '../../lib/format.ts';
import { Meter } from '../../ui/bars.tsx';
import { Card } from '../../ui/page.tsx';

export function Funnel({ funnel }: { funnel: CostReport['funnel'] }): ReactNode {
  const { failures, knockOns, repeats, freeRepeats, fresh, investigations } = funnel;
  const stages = [
    { name: 'Failures', amount: failures, tone: 'grey', note: 'Every failed job is read by code' },
    ...(knockOns > 0
      ? [{ name: 'Knock-ons', amount: knockOns, tone: 'green', note: 'Failed only because another job did' }]
      : []),
    {
      name: 'Repeats',
      amount: repeats,
      tone: 'green',
      note: `Linked to a known issue, ${count(freeRepeats)} of them at no cost`,
    },
    { name: 'New or regressed', amount: fresh, tone: 'red', note: 'Code looks for the onset and suspects' },
    { name: 'Investigations', amount: investigations, tone: 'accent', note: 'A model works on the issue, once' },
  ];
  return (
    <Card title="From failures to investigations">
      <ol className="card-body gauges">
        {stages.map(({ name, amount, tone, note }) => (
          <li key={name}>
            <div className="spread">
              <b>{name}</b>
              <span className="number">
                <b>{count(amount)}</b> <span className="muted">· {percent(amount / (failures || 1))}</span>
              </span>
            </div>
            <Meter share={amount / (failures || 1)} tone={tone} />
            <p className="small muted">{note}</p>
          </li>
        ))}
      </ol>
    </Card>
  );
}
