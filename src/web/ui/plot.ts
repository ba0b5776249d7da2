import uPlot from 'uplot';
import { clock, compact, DAY_MS, day, duration, HOUR_MS } from '../lib/format.ts';

const FONT = 'Inter, system-ui, sans-serif';
const TIME_STEPS = [
  ...[1, 5, 15].map((minutes) => minutes * 60_000),
  ...[1, 3, 6, 12].map((hours) => hours * HOUR_MS),
  ...[1, 2, 4, 7, 14, 28].map((days) => days * DAY_MS),
];
const SECOND_STEPS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400, 864_000];
const COUNT_STEPS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
const LABEL_HEIGHT = 20;

/** The name of a colour in styles/tokens.css. */
type Colour = 'red' | 'green' | 'accent' | 'bar' | 'line' | 'muted' | 'text';

const UNITS = {
  share: { write: (share: number) => `${Number((share * 100).toFixed(1))}%` },
  count: { write: compact, incrs: COUNT_STEPS },
  seconds: { write: duration, incrs: SECOND_STEPS },
  time: { write: (time: number) => (time % DAY_MS === 0 ? day(time) : clock(time)), incrs: TIME_STEPS },
};

interface Axis {
  unit: keyof typeof UNITS;
  name?: string;
}

/** All that a chart shows, as plain data. */
export interface Drawing {
  x: Axis & { values: number[]; range: [number, number] };
  y: Axis & { max: number };
  series: { values: (number | null)[]; colour: Colour; shape: 'bars' | 'line' | 'dots' }[];
  /** How wide a bar's slot is, in the units of x. */
  slot?: number;
  /** Dashed lines: upright at `x`, or else from `y` on the left to `toY` on the right. */
  marks?: { x?: number; y?: number; toY?: number; label?: string; colour: Colour }[];
}

function colourIn(target: HTMLElement, colour: Colour): string {
  // A canvas knows neither variables nor light-dark().
  target.style.color = `var(--${colour})`;
  return getComputedStyle(target).color;
}

function drawMarks(chart: uPlot, { marks = [] }: Drawing, paint: (colour: Colour) => string): void {
  const { ctx, bbox } = chart;
  const [right, bottom, px] = [bbox.left + bbox.width, bbox.top + bbox.height, uPlot.pxRatio];
  let row = 0;
  ctx.save();
  Object.assign(ctx, { lineWidth: px, font: `600 ${11 * px}px ${FONT}`, textBaseline: 'middle' });
  ctx.setLineDash([4 * px, 3 * px]);
  for (const { x, y = 0, toY = y, label = '', colour } of marks) {
    Object.assign(ctx, { strokeStyle: paint(colour), fillStyle: paint(colour), textAlign: 'right' });
    ctx.beginPath();
    if (x !== undefined) {
      const [at, top] = [chart.valToPos(x, 'x', true), (2 + row++ * LABEL_HEIGHT) * px];
      const fitsLeft = at - ctx.measureText(label).width - 8 * px > bbox.left;
      ctx.moveTo(at, top);
      ctx.lineTo(at, bottom);
      ctx.textAlign = fitsLeft ? 'right' : 'left';
      ctx.fillText(label, at + (fitsLeft ? -7 : 7) * px, top + 8 * px);
    } else {
      const end = chart.valToPos(toY, 'y', true);
      ctx.moveTo(bbox.left, chart.valToPos(y, 'y', true));
      ctx.lineTo(right, end);
      ctx.fillText(label, right, end + 10 * px);
    }
    ctx.stroke();
  }
  ctx.restore();
}

function seriesOf(
  { shape, values }: Drawing['series'][number],
  colour: string,
  { x, slot = 0 }: Drawing,
): uPlot.Series {
  if (shape !== 'bars')
    return {
      stroke: colour,
      width: 2,
      points: {
        show: shape === 'dots' || values.length <= 31 || values.includes(null),
        size: shape === 'dots' ? 7 : 4,
        fill: colour,
      },
    };
  // Left to itself, uPlot would widen the bars where days are missing.
  const paths: uPlot.Series.PathBuilder = (chart, ...rest) => {
    const widest = (chart.bbox.width / uPlot.pxRatio) * (slot / (x.range[1] - x.range[0]));
    return uPlot.paths.bars?.({ size: [1, Math.min(44, widest * 0.7)], radius: [0.08, 0] })(chart, ...rest) ?? null;
  };
  return { fill: colour, width: 0, paths, points: { show: false } };
}

export function plot(target: HTMLElement, drawing: Drawing, height: number, onCursor: (chart: uPlot) => void): uPlot {
  const { x, y, series, marks = [] } = drawing;
  const paint = (colour: Colour): string => colourIn(target, colour);
  const axis = ({ unit, name }: Axis): uPlot.Axis => {
    const { write, ...steps } = UNITS[unit];
    const font = `11px ${FONT}`;
    const naming = name ? { label: name, labelFont: font, labelSize: 18 } : {};
    return {
      ...steps,
      ...naming,
      font,
      stroke: paint('muted'),
      ticks: { show: false },
      values: (_, splits) => splits.map(write),
    };
  };
  const upright = marks.filter((mark) => mark.x !== undefined).length;
  const options: uPlot.Options = {
    width: target.clientWidth,
    height,
    padding: [10 + Math.max(0, upright * LABEL_HEIGHT - 6), 18, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { x: { time: false, range: x.range }, y: { range: [0, y.max] } },
    axes: [
      { ...axis(x), grid: { show: false }, size: 26, space: 64 },
      { ...axis(y), grid: { stroke: paint('line'), width: 1 }, size: y.unit === 'seconds' ? 58 : 44, space: 28 },
    ],
    series: [{}, ...series.map((each) => seriesOf(each, paint(each.colour), drawing))],
    hooks: { draw: [(chart) => drawMarks(chart, drawing, paint)], setCursor: [onCursor] },
  };
  return new uPlot(options, [x.values, ...series.map(({ values }) => values)], target);
}

/** A top for an axis of shares, with some room over the highest. */
export const shareAbove = (shares: (number | null)[]): number =>
  Math.min(1, Math.max(0.01, ...shares.map((share) => (share ?? 0) * 1.15)));
