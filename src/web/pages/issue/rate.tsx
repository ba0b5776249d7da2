import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Finding, IssueRate } from '../../api/types.ts';
import { count, day, HOUR_MS, moment, percent, plural, shortCommit, sumOf } from '../../lib/format.ts';
import { Chart, Key } from '../../ui/chart.tsx';
import { Card } from '../../ui/page.tsx';
import { type Drawing, shareAbove } from '../../ui/plot.ts';
import { Loaded } from '../../ui/states.tsx';

/** With fewer slots, one bar would stand for the whole chart. */
const MIN_SLOTS = 8;

type Onset = Finding['onset'] | undefined;

function drawingOf({ buckets, bucketHours, suspects }: IssueRate, onset: Onset): Drawing {
  const slot = bucketHours * HOUR_MS;
  const starts = buckets.map(({ time }) => Date.parse(time));
  const end = (starts.at(-1) ?? 0) + slot;
  const start = Math.min(starts[0] ?? 0, end - MIN_SLOTS * slot);
  const failing = buckets.map(({ failures, runs }) => failures / runs);
  const max = shareAbove(failing);
  const commitsAt = (time: string): string[] =>
    suspects.filter((suspect) => suspect.time === time).map(({ commit }) => shortCommit(commit));
  const marks: NonNullable<Drawing['marks']> = [
    ...(onset ? [{ x: Date.parse(onset.time), label: 'Onset', colour: 'text' } as const] : []),
    ...[...new Set(suspects.map(({ time }) => time))].map(
      (time) => ({ x: Date.parse(time), label: `Suspect ${commitsAt(time).join(', ')}`, colour: 'accent' }) as const,
    ),
  ];
  // A day's label belongs under the middle of its bar, and an hour's at its start.
  const shift = bucketHours === 24 ? slot / 2 : 0;
  return {
    x: { unit: 'time', values: starts.map((time) => time + slot / 2 - shift), range: [start - shift, end - shift] },
    y: { unit: 'share', max },
    slot,
    series: [
      // A stub tells a time when all passed from one when nothing ran.
      { shape: 'bars', colour: 'green', values: failing.map((share) => (share === 0 ? max / 50 : null)) },
      { shape: 'bars', colour: 'bar', values: failing },
      { shape: 'bars', colour: 'red', values: buckets.map(({ hits, runs }) => hits / runs) },
    ],
    marks: marks.filter(({ x = 0 }) => x >= start && x <= end).map(({ x = 0, ...mark }) => ({ ...mark, x: x - shift })),
  };
}

function RateChart({ rate, onset }: { rate: IssueRate; onset: Onset }): ReactNode {
  const { buckets, bucketHours } = rate;
  const drawing = drawingOf(rate, onset);
  const tip = (at: number): string[] => {
    const { time, runs, failures, hits } = buckets[at] as IssueRate['buckets'][number];
    return [
      bucketHours === 24 ? day(time) : moment(time),
      `${count(failures)} of ${plural(runs, 'job')} failed (${percent(failures / runs)})`,
      `${count(hits)} from this issue`,
    ];
  };
  const label = [
    `This issue failed ${count(sumOf(buckets, ({ hits }) => hits))} of ${plural(
      sumOf(buckets, ({ runs }) => runs),
      'job',
    )}`,
    ...(onset ? [`Onset: ${moment(onset.time)}`] : []),
    ...rate.suspects.map(({ commit, time }) => `Suspect ${shortCommit(commit)} was first tested ${moment(time)}`),
  ].join('. ');
  return <Chart label={label} drawing={drawing} tip={tip} />;
}

export function RateCard({ query, onset }: { query: UseQueryResult<IssueRate>; onset: Onset }): ReactNode {
  const legend = (
    <>
      <Key tone="red">This issue</Key>
      <Key tone="grey">Other causes</Key>
      <Key tone="green">All passed</Key>
    </>
  );
  return (
    <Card title="Failure rate of the jobs it hits" note={legend} className="rate">
      <Loaded query={query} rows={3}>
        {(rate) => <RateChart rate={rate} onset={onset} />}
      </Loaded>
    </Card>
  );
}
