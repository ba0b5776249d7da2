import type { ReactNode } from 'react';
import type { Question } from '../../api/types.ts';
import { capital, percent, plural } from '../../lib/format.ts';
import { Badge } from '../../ui/badges.tsx';
import { Chart } from '../../ui/chart.tsx';
import { Card } from '../../ui/page.tsx';
import { type Drawing, shareAbove } from '../../ui/plot.ts';

const HEIGHT = 230;

type Standing = Question['tiers'][number];

interface TierProps extends Pick<Question, 'maxError' | 'chance'> {
  standing: Standing;
}

/** Confidence 0 is chance, so that is where the line of a calibrated tier starts. */
function Reliability({ standing: { reliability }, chance }: Pick<TierProps, 'standing' | 'chance'>): ReactNode {
  const lines = reliability.map(({ confidence, right, trials }) => [
    `Confidence ${percent(confidence)}`,
    `${percent(right)} right in ${plural(trials, 'trial')}`,
  ]);
  const drawing: Drawing = {
    x: { unit: 'share', name: 'Confidence', values: reliability.map(({ confidence }) => confidence), range: [0, 1] },
    y: { unit: 'share', name: 'Right', max: 1 },
    series: [{ shape: 'dots', colour: 'accent', values: reliability.map(({ right }) => right) }],
    marks: chance === null ? [] : [{ y: chance, toY: 1, colour: 'muted' }],
  };
  const label = `Reliability. ${lines.map((line) => line.join(': ')).join('. ')}`;
  return <Chart label={label} drawing={drawing} height={HEIGHT} tip={(at) => lines[at] ?? []} />;
}

function TradeOff({ standing, maxError }: { standing: Standing; maxError: number }): ReactNode {
  const { tradeOff, threshold, accepted, trials } = standing;
  const errors = tradeOff.map(({ error }) => error);
  const drawing: Drawing = {
    x: { unit: 'share', name: 'Coverage', values: tradeOff.map(({ coverage }) => coverage), range: [0, 1] },
    y: { unit: 'share', name: 'Error', max: shareAbove([...errors, maxError * 1.5]) },
    series: [{ shape: 'line', colour: 'accent', values: errors }],
    marks: [
      { y: maxError, label: `Bound ${percent(maxError)}`, colour: 'red' },
      ...(threshold === null
        ? []
        : [{ x: accepted / trials, label: `Threshold ${threshold.toFixed(2)}`, colour: 'text' } as const]),
    ],
  };
  const tip = (at: number): string[] => {
    const { threshold: from, coverage, error } = tradeOff[at] as Standing['tradeOff'][number];
    return [
      `From confidence ${from.toFixed(2)}`,
      `It settles ${percent(coverage)}`,
      `${percent(error)} of those are wrong`,
    ];
  };
  return <Chart label={`Coverage against error. ${summaryOf(standing)}`} drawing={drawing} height={HEIGHT} tip={tip} />;
}

function summaryOf({ threshold, trials, accepted, wrong }: Standing): string {
  if (threshold === null) return `It only suggests, and settles nothing. It has had ${plural(trials, 'trial')}.`;
  const from = `It settles from confidence ${threshold.toFixed(2)}`;
  if (trials === 0) return `${from}. It has had no trial yet.`;
  return `${from}. That covers ${percent(accepted / trials)} of ${plural(trials, 'trial')}, with ${percent(wrong / (accepted || 1))} wrong.`;
}

export function TierCard({ standing, maxError, chance }: TierProps): ReactNode {
  const { tier, model, basis, drifted, trials } = standing;
  const note = (
    <>
      {tier !== 'local' && <span className="one-line">{model}</span>}
      {drifted && <Badge tone="red">Drifted</Badge>}
      <Badge tone={basis === 'proven' ? 'green' : basis === 'too little data' ? 'amber' : 'red'}>
        {capital(basis)}
      </Badge>
    </>
  );
  return (
    <Card title={`${capital(tier)} tier`} note={note}>
      <p className="card-body">{summaryOf(standing)}</p>
      {trials > 0 && (
        <div className="halves plots">
          <div>
            <h3>Reliability{chance !== null && ', against a calibrated tier'}</h3>
            <Reliability standing={standing} chance={chance} />
          </div>
          <div>
            <h3>Coverage against error</h3>
            <TradeOff standing={standing} maxError={maxError} />
          </div>
        </div>
      )}
    </Card>
  );
}
