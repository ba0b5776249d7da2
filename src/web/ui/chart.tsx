import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import type uPlot from 'uplot';
import { useTheme } from '../lib/theme.ts';
import { type Drawing, plot } from './plot.ts';

interface ChartProps {
  /** What it shows, for someone who can't see it. */
  label: string;
  drawing: Drawing;
  height?: number;
  /** The heading and lines of the tip at a point. */
  tip(at: number): string[];
}

export function Chart({ label, drawing, height = 180, tip }: ChartProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [cursor, setCursor] = useState<{ at: number; left: number; isOnRight: boolean }>();
  const draw = useEffectEvent((target: HTMLElement) =>
    plot(target, drawing, height, ({ cursor: { idx: at, left = 0 }, over }) =>
      setCursor(
        typeof at === 'number'
          ? { at, left: left + over.offsetLeft, isOnRight: left > over.clientWidth / 2 }
          : undefined,
      ),
    ),
  );
  const content = useTheme() + JSON.stringify(drawing);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a canvas must be drawn again when its content changes
  useEffect(() => {
    const target = box.current as HTMLElement;
    let chart: uPlot | undefined;
    const resizing = new ResizeObserver(() => {
      if (chart) chart.setSize({ width: target.clientWidth, height });
      else chart = draw(target);
    });
    resizing.observe(target);
    return () => {
      resizing.disconnect();
      chart?.destroy();
      setCursor(undefined);
    };
  }, [content, height]);
  const [heading, ...lines] = cursor && cursor.at < drawing.x.values.length ? tip(cursor.at) : [];
  return (
    <div className="chart" role="img" aria-label={label}>
      <div ref={box} style={{ height }} />
      {cursor && heading && (
        <div className={`tip ${cursor.isOnRight ? 'flipped' : ''}`} style={{ left: cursor.left }}>
          <b>{heading}</b>
          {lines.map((line) => (
            <div key={line}>{line}</div>
          ))}
        </div>
      )}
    </div>
  );
}

export function Key({ tone, children }: { tone: string; children: ReactNode }): ReactNode {
  return <span className={`key ${tone}`}>{children}</span>;
}
