import type { ReactNode } from 'react';
import { percent } from '../lib/format.ts';

const [WIDTH, HEIGHT] = [112, 26];

/** A small bar for each value. A day with nothing keeps a stub, so that the time axis can be seen. */
export function Trend({ values, label, least = 1 }: { values: number[]; label: string; least?: number }): ReactNode {
  const [most, step] = [Math.max(least, ...values), WIDTH / values.length];
  const path = (isEmpty: boolean): string =>
    values
      .map((value, at) => {
        const height = value > 0 ? Math.max(3, (value / most) * HEIGHT) : 1.5;
        return value > 0 === isEmpty ? '' : `M${at * step} ${HEIGHT}v${-height}h${step * 0.72}v${height}z`;
      })
      .join('');
  return (
    <svg className="trend" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" role="img" aria-label={label}>
      <path className="stubs" d={path(true)} />
      <path d={path(false)} />
    </svg>
  );
}

/** It goes beside a figure that says the same. */
export function Meter({ share, tone = 'accent' }: { share: number; tone?: string }): ReactNode {
  return (
    <span className={`meter ${tone}`} aria-hidden="true">
      <i style={{ width: share > 0 ? `max(3px, ${Math.min(1, share) * 100}%)` : 0 }} />
    </span>
  );
}

export function Share({ of, tone }: { of: number; tone?: string }): ReactNode {
  return (
    <span className="share">
      <Meter share={of} tone={tone} />
      <span className="number">{percent(of)}</span>
    </span>
  );
}
