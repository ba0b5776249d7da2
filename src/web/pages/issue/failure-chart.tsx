import type { ReactNode } from 'react';
import type { FailureRate, Finding } from '../../api/types.ts';
import { count, HOUR_MS, moment, percent, plural, shortCommit, sumOf } from '../../lib/format.ts';
import { Chart } from '../../ui/chart.tsx';
import { type Drawing, shareAbove } from '../../ui/plot.ts';
import { timelineOf } from './timeline.ts';

function marksOf(suspects: FailureRate['suspects']): Drawing['marks'] {
  const commitsAt = (time: string): string[] =>
    suspects.filter((suspect) => suspect.time === time).map(({ commit }) => shortCommit(commit));
  return [...new Set(suspects.map(({ time }) => time))].map((time) => ({
    x: Date.parse(time),
    label: `Suspect ${commitsAt(time).join(', ')}`,
    colour: 'accent',
  }));
}

export function FailureChart({ rate, onset }: { rate: FailureRate; onset: Finding['onset'] | undefined }): ReactNode {
  const { buckets, bucketHours, suspects } = rate;
  const { headings, ...timeline } = timelineOf(buckets, bucketHours * HOUR_MS, onset, marksOf(suspects));
  const failing = buckets.map(({ failures, runs }) => failures / runs);
  const max = shareAbove(failing);
  const drawing: Drawing = {
    ...timeline,
    y: { unit: 'share', max },
    series: [
      // A stub tells a time when all passed from one when nothing ran.
      { shape: 'bars', colour: 'green', values: failing.map((share) => (share === 0 ? max / 50 : null)) },
      { shape: 'bars', colour: 'bar', values: failing },
      { shape: 'bars', colour: 'red', values: buckets.map(({ hits, runs }) => hits / runs) },
    ],
  };
  const tip = (at: number): string[] => {
    const { runs, failures, hits } = buckets[at] as FailureRate['buckets'][number];
    return [
      headings[at] as string,
      `${count(failures)} of ${plural(runs, 'job')} failed (${percent(failures / runs)})`,
      `${count(hits)} from this issue`,
    ];
  };
  const [own, all] = [sumOf(buckets, ({ hits }) => hits), sumOf(buckets, ({ runs }) => runs)];
  const label = [
    `This issue failed ${count(own)} of ${plural(all, 'job')}`,
    ...(onset ? [`Onset: ${moment(onset.time)}`] : []),
    ...suspects.map(({ commit, time }) => `Suspect ${shortCommit(commit)} was first tested ${moment(time)}`),
  ].join('. ');
  return <Chart label={label} drawing={drawing} tip={tip} />;
}
