import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Finding, IssueRate } from '../../api/types.ts';
import { duration } from '../../lib/format.ts';
import { Key } from '../../ui/chart.tsx';
import { Card } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { EventChart } from './event-chart.tsx';
import { FailureChart } from './failure-chart.tsx';

const LEGENDS = {
  jobs: { red: 'This issue', grey: 'Other causes', green: 'All passed' },
  events: { red: 'While it showed', grey: 'At other times' },
};

interface RateProps {
  query: UseQueryResult<IssueRate>;
  inStream: boolean;
  onset: Finding['onset'] | undefined;
}

export function RateCard({ query, inStream, onset }: RateProps): ReactNode {
  const of = query.data?.of ?? (inStream ? 'events' : 'jobs');
  const legend = Object.entries(LEGENDS[of]).map(([tone, name]) => (
    <Key key={tone} tone={tone}>
      {name}
    </Key>
  ));
  const slot = query.data?.of === 'events' ? `, ${duration(query.data.bucketMinutes * 60)} to a bar` : '';
  return (
    <Card
      title={of === 'events' ? `Its events${slot}` : 'Failure rate of the jobs it hits'}
      note={legend}
      className="rate"
    >
      <Loaded query={query} rows={3}>
        {(rate) =>
          rate.of === 'events' ? <EventChart rate={rate} onset={onset} /> : <FailureChart rate={rate} onset={onset} />
        }
      </Loaded>
    </Card>
  );
}
