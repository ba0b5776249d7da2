import type { ReactNode } from 'react';
import type { Health } from '../../api/types.ts';
import { count, DAY_MS, day, duration, percent, plural } from '../../lib/format.ts';
import { Chart } from '../../ui/chart.tsx';
import { Card } from '../../ui/page.tsx';
import { type Drawing, shareAbove } from '../../ui/plot.ts';

export function DailyCharts({ health: { days, total } }: { health: Health }): ReactNode {
  const times = days.map((each) => Date.parse(each));
  const x: Drawing['x'] = {
    unit: 'time',
    values: times,
    range: [(times[0] ?? 0) - DAY_MS / 2, (times.at(-1) ?? 0) + DAY_MS / 2],
  };
  const rates = total.daily.map(({ failures, runs }) => (runs > 0 ? failures / runs : null));
  const means = total.daily.map(({ seconds, timed }) => (timed > 0 ? seconds / timed : null));
  const [worst, longest] = [Math.max(...rates.map(Number)), Math.max(...means.map(Number))];
  const rateTip = (at: number): string[] => {
    const { failures = 0, runs = 0 } = total.daily[at] ?? {};
    return [
      day(times[at] ?? 0),
      runs > 0 ? `${count(failures)} of ${plural(runs, 'job')} failed (${percent(failures / runs)})` : 'No jobs',
    ];
  };
  return (
    <div className="halves">
      <Card title="Failure rate by day">
        <Chart
          label={`Failure rate by day. The worst was ${percent(worst)}.`}
          drawing={{
            x,
            y: { unit: 'share', max: shareAbove(rates) },
            slot: DAY_MS,
            series: [{ shape: 'bars', colour: 'red', values: rates }],
          }}
          tip={rateTip}
        />
      </Card>
      <Card title="Mean duration by day">
        <Chart
          label={`Mean duration by day. The longest was ${duration(longest)}.`}
          drawing={{
            x,
            y: { unit: 'seconds', max: Math.max(1, longest * 1.25) },
            series: [{ shape: 'line', colour: 'accent', values: means }],
          }}
          tip={(at) => [day(times[at] ?? 0), means[at] ? duration(means[at]) : 'No timed jobs']}
        />
      </Card>
    </div>
  );
}
