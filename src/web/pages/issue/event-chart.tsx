import type { ReactNode } from 'react';
import type { EventRate, Finding } from '../../api/types.ts';
import { count, moment, plural, sumOf } from '../../lib/format.ts';
import { Chart } from '../../ui/chart.tsx';
import type { Drawing } from '../../ui/plot.ts';
import { timelineOf } from './timeline.ts';

export function EventChart({ rate, onset }: { rate: EventRate; onset: Finding['onset'] | undefined }): ReactNode {
  const { buckets, bucketMinutes } = rate;
  const { headings, ...timeline } = timelineOf(buckets, bucketMinutes * 60_000, onset);
  const max = Math.max(1, ...buckets.map(({ events }) => events)) * 1.15;
  // A stub tells a time when the stream went on without these events from one when it had none at all.
  const bars = (wanted: boolean): (number | null)[] =>
    buckets.map(({ events, isRaised }) => (isRaised === wanted ? events || max / 80 : null));
  const drawing: Drawing = {
    ...timeline,
    y: { unit: 'count', max },
    series: [
      { shape: 'bars', colour: 'bar', values: bars(false) },
      { shape: 'bars', colour: 'red', values: bars(true) },
    ],
  };
  const tip = (at: number): string[] => {
    const { events, all } = buckets[at] as EventRate['buckets'][number];
    return [headings[at] as string, `${count(events)} of the stream's ${plural(all, 'event')}`];
  };
  const [own, all] = [sumOf(buckets, ({ events }) => events), sumOf(buckets, ({ all }) => all)];
  const label = `This issue is about ${count(own)} of ${plural(all, 'event')}${onset ? `. Onset: ${moment(onset.time)}` : ''}`;
  return <Chart label={label} drawing={drawing} tip={tip} />;
}
