import { type CSSProperties, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { Outline } from '../../api/types.ts';
import { withParams } from '../../lib/url.ts';
import { Problem } from '../../ui/states.tsx';
import type { Layout, Row, Section } from './layout.ts';
import { useLines } from './lines.ts';
import { useLongScroll } from './long-scroll.ts';
import { Heading, LineRow } from './rows.tsx';

const ROW_HEIGHT = 22;
const OVERSCAN_ROWS = 20;
/** The rows above and below the view's edge within which a line counts as out of sight. */
const EDGE_ROWS = 2;

/** A wish to see a line. Each wish is an object of its own, so the same line can be wished for again. */
export interface Target {
  n: number;
}

interface ViewerProps {
  outline: Outline;
  layout: Layout;
  target: Target;
  picked: number | undefined;
  search: string;
  onToggle(section: number): void;
}

/** Draws only the rows in view, so its cost is the same for any length of log. */
export function Viewer({
  outline: { job, symptoms },
  layout,
  target,
  picked,
  search,
  onToggle,
}: ViewerProps): ReactNode {
  const box = useRef<HTMLElement>(null);
  const [view, setView] = useState({ width: 0, height: innerHeight });
  const offsetFor = (n: number, height: number): number =>
    Math.max(0, layout.placeOf(n) - Math.floor(height / ROW_HEIGHT / 2.5)) * ROW_HEIGHT;
  const { offset, shift, height, scrollTo } = useLongScroll(
    box,
    layout.rowCount * ROW_HEIGHT,
    offsetFor(target.n, view.height),
  );
  const reached = useRef<Target>(undefined);
  /** The section to keep at the top once it is folded from within. */
  const folded = useRef<number>(undefined);

  // biome-ignore lint/correctness/useExhaustiveDependencies: scrolling by hand must not be undone
  useLayoutEffect(() => {
    const { clientHeight } = box.current as HTMLElement;
    const rowsDown = layout.placeOf(target.n) - offset / ROW_HEIGHT;
    const isInSight = reached.current && rowsDown >= EDGE_ROWS && rowsDown <= clientHeight / ROW_HEIGHT - EDGE_ROWS;
    if (folded.current !== undefined) scrollTo(layout.headingOf(folded.current) * ROW_HEIGHT);
    else scrollTo(reached.current === target || isInSight ? offset : offsetFor(target.n, clientHeight));
    [reached.current, folded.current] = [target, undefined];
  }, [target, layout]);

  useEffect(() => {
    const element = box.current as HTMLElement;
    const resizing = new ResizeObserver(() => setView({ width: element.clientWidth, height: element.clientHeight }));
    resizing.observe(element);
    element.focus();
    return () => resizing.disconnect();
  }, []);

  const top = Math.min(layout.rowCount - 1, Math.floor(offset / ROW_HEIGHT));
  const first = Math.max(0, top - OVERSCAN_ROWS);
  const end = Math.min(layout.rowCount, top + Math.ceil(view.height / ROW_HEIGHT) + OVERSCAN_ROWS);
  const rows = Array.from({ length: end - first }, (_, at) => layout.rowAt(first + at));
  const shown = rows.flatMap(({ n }) => n ?? []);
  const { lineAt, error } = useLines(job, shown);
  // It only grows, or the view would jump sideways as long lines come and go.
  const widest = useRef(0);
  widest.current = Math.max(widest.current, ...shown.map((n) => lineAt(n)?.text.length ?? 0));
  const marked = new Set(symptoms.flatMap(({ lines }) => lines.map(({ n }) => n)));
  const link = withParams('/log', { repo: job.repo, job: job.id, q: search });
  const heading = (section: number, toggle = () => onToggle(section)): ReactNode => (
    <Heading
      key={`step ${section}`}
      section={layout.sections[section] as Section}
      isOpen={layout.open.has(section)}
      onToggle={toggle}
    />
  );
  const draw = ({ section, n }: Row): ReactNode =>
    n === undefined ? (
      heading(section)
    ) : (
      <LineRow
        key={n}
        n={n}
        line={lineAt(n)}
        href={`${link}&line=${n}`}
        search={search}
        isSymptom={marked.has(n)}
        isPicked={n === picked}
      />
    );
  const within = layout.rowAt(top);
  const sizes = {
    '--row': `${ROW_HEIGHT}px`,
    '--digits': String(job.lastLine).length,
    '--chars': widest.current,
    '--view': view.width ? `${view.width}px` : '100%',
  };
  return (
    <div className="log-frame" style={sizes as CSSProperties}>
      <Problem error={error} />
      {within.n !== undefined && (
        <div className="log-pinned">
          {heading(within.section, () => {
            folded.current = within.section;
            onToggle(within.section);
          })}
        </div>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it */}
      <section ref={box} className="log" aria-label="Log" tabIndex={0}>
        <div className="log-sheet" style={{ height }}>
          <div style={{ transform: `translateY(${first * ROW_HEIGHT + shift}px)` }}>{rows.map(draw)}</div>
        </div>
      </section>
    </div>
  );
}
