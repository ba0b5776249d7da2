import type { ReactNode } from 'react';

export interface Column<Row> {
  name: string;
  /** `number` aligns right, `grow` takes the room that is left, and `wide` is left out on a phone. */
  kind?: string;
  cell(row: Row): ReactNode;
}

/** A box that may scroll, and so must be within the keyboard's reach. */
export function Scroller({
  label,
  className = '',
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it
    <section className={`scroller ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function Table<Row>({
  label,
  columns,
  rows,
}: {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
}): ReactNode {
  return (
    <Scroller label={label}>
      <table>
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} className={kind} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([place, row]) => (
            <tr key={place}>
              {columns.map(({ name, kind, cell }) => (
                <td key={name} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

/** A name, with a quieter line under it. */
export function Named({ name, under }: { name: ReactNode; under?: ReactNode }): ReactNode {
  return (
    <>
      <div className="one-line strong" title={typeof name === 'string' ? name : undefined}>
        {name}
      </div>
      {under && <div className="one-line small muted">{under}</div>}
    </>
  );
}
