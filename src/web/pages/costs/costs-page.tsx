import { keepPreviousData } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useApi } from '../../api/client.ts';
import type { CostReport } from '../../api/types.ts';
import { compact, count, percent, plural, sumOf } from '../../lib/format.ts';
import { useParams, withParams } from '../../lib/url.ts';
import { Page, Stat } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Welcome } from '../../ui/welcome.tsx';
import { Funnel } from './funnel.tsx';
import { Saving } from './saving.tsx';
import { Spending, spendOf, tokensOf } from './spending.tsx';

function Totals({ report: { funnel, costs } }: { report: CostReport }): ReactNode {
  const input = sumOf(costs, ({ inputTokens }) => inputTokens);
  const cached = sumOf(costs, ({ cacheReadTokens }) => cacheReadTokens);
  const free = funnel.freeRepeats + funnel.knockOns;
  return (
    <dl className="stats card">
      <Stat
        name="Spent on models"
        note={plural(
          sumOf(costs, ({ calls }) => calls),
          'call',
        )}
      >
        {spendOf(costs)}
      </Stat>
      <Stat name="Tokens" note={input > 0 ? `${percent(cached / input)} of input from the cache` : 'none were sent'}>
        {compact(tokensOf(costs))}
      </Stat>
      <Stat name="Recognised for free" note={`${count(free)} of ${plural(funnel.failures, 'failure')}`}>
        {funnel.failures > 0 ? percent(free / funnel.failures) : '–'}
      </Stat>
      <Stat name="Investigations" note="of CI failures, by a model">
        {count(funnel.investigations)}
      </Stat>
    </dl>
  );
}

export function CostsPage(): ReactNode {
  const { tokensPerLine, maxInputTokens, outputTokens } = useParams();
  const query = useApi<CostReport>(withParams('/costs/report', { tokensPerLine, maxInputTokens, outputTokens }), {
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Costs" tools={<span className="muted">Since the first job</span>}>
      <Loaded query={query}>
        {(report) =>
          report.funnel.failures === 0 && report.costs.length === 0 ? (
            <Welcome title="No CI failures yet" />
          ) : (
            <div className="content stack">
              <Totals report={report} />
              {report.funnel.failures > 0 && (
                <div className="halves even">
                  <Funnel funnel={report.funnel} />
                  <Saving saving={report.saving} />
                </div>
              )}
              <Spending costs={report.costs} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
