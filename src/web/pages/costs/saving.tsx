import type { FormEvent, ReactNode } from 'react';
import type { CostReport } from '../../api/types.ts';
import { compact, dollars, percent, plural } from '../../lib/format.ts';
import { setParams } from '../../lib/url.ts';
import { Meter } from '../../ui/bars.tsx';
import { Card } from '../../ui/page.tsx';

type Figures = CostReport['saving'];

const ASSUMPTIONS: [keyof Figures['assumptions'], string][] = [
  ['tokensPerLine', 'Tokens a line'],
  ['maxInputTokens', 'Most tokens a log'],
  ['outputTokens', 'Tokens a reply'],
];

function headlineOf({ baselineUsd, spentUsd }: Figures): string {
  if (spentUsd === null) return "The saving is unknown, as a model's price is.";
  if (spentUsd > baselineUsd) return `${dollars(spentUsd - baselineUsd)} more was spent`;
  const share = Math.floor((1 - spentUsd / baselineUsd) * 100) / 100;
  return `${dollars(baselineUsd - spentUsd)} saved${baselineUsd > 0 ? `, or ${percent(share)}` : ''}`;
}

function assume({ currentTarget: form, target }: FormEvent<HTMLFormElement>): void {
  const { name, value } = target as HTMLInputElement;
  if (form.checkValidity()) setParams({ [name]: Number(value) }, { replace: true });
}

export function Saving({ saving }: { saving: Figures }): ReactNode {
  const { model, price, jobs, inputTokens, baselineUsd, spentUsd, assumptions } = saving;
  const bars = [
    { name: 'Every failure to the frontier model', usd: baselineUsd, tone: 'grey' },
    { name: 'Triage and investigation, as spent', usd: spentUsd, tone: 'accent' },
  ];
  return (
    <Card title="Saving" note="An estimate">
      <div className="card-body">
        <p className="headline">{headlineOf(saving)}</p>
        <ul className="gauges">
          {bars.map(({ name, usd, tone }) => (
            <li key={name}>
              <div className="spread">
                {name}
                <b className="number">{dollars(usd)}</b>
              </div>
              <Meter share={(usd ?? 0) / (Math.max(baselineUsd, spentUsd ?? 0) || 1)} tone={tone} />
            </li>
          ))}
        </ul>
        <p className="small muted">
          It assumes that the logs of {plural(jobs, 'failed job')}, {compact(inputTokens)} tokens in all, each go once
          to {model}, uncached, at {dollars(price.input)} a million tokens in and {dollars(price.output)} out. It
          compares cost, not quality.{spentUsd === 0 && ' So far, every finding here is from code alone.'}
        </p>
        <form className="assumptions" aria-label="Assumptions" onChange={assume}>
          {ASSUMPTIONS.map(([name, label]) => (
            <label key={name} className="field">
              {label}
              <input name={name} type="number" required min={1} max={10_000_000} defaultValue={assumptions[name]} />
            </label>
          ))}
        </form>
      </div>
    </Card>
  );
}
