import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { clip } from '../../../logs/line.ts';
import { postRaw } from '../../api/client.ts';
import { count, plural } from '../../lib/format.ts';
import { logLink } from '../../lib/url.ts';
import { Card } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';

const SHOWN_ROWS = 500;
const CELL_CHARS = 1000;
/** A column with longer text wraps, so that those after it stay in view. */
const WRAPPED_CHARS = 50;

type Row = Record<string, unknown>;

export interface Result {
  rows: Row[];
  ms: number;
}

/** A 64-bit number would be rounded, so it is kept as it was written. */
const keepDigits = (_: string, value: unknown, context?: { source?: string }): unknown =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

export async function runQuery(query: string): Promise<Result> {
  const started = performance.now();
  const text = await (await postRaw('/sql', { query, limit: SHOWN_ROWS + 1 })).text();
  return { rows: JSON.parse(text, keepDigits), ms: performance.now() - started };
}

function cellOf(row: Row, name: string): ReactNode {
  const { [name]: value, repo, job_id: job, n } = row;
  const text = clip(typeof value === 'string' ? value : JSON.stringify(value), CELL_CHARS);
  if (name !== 'job_id' || typeof job !== 'string') return text;
  return <Link href={logLink(typeof repo === 'string' ? repo : '', job, Number(n) || undefined)}>{text}</Link>;
}

export function Results({ result: { rows, ms } }: { result: Result }): ReactNode {
  const columns = Object.entries(rows[0] ?? {}).map(
    ([name, value]): Column<Row> => ({
      name,
      kind:
        typeof value === 'number'
          ? 'number'
          : rows.some((row) => String(row[name]).length > WRAPPED_CHARS)
            ? 'prose'
            : '',
      cell: (row) => cellOf(row, name),
    }),
  );
  const size = rows.length > SHOWN_ROWS ? `The first ${SHOWN_ROWS} rows` : plural(rows.length, 'row');
  return (
    <Card title="Result" note={<span role="status">{`${size} in ${count(ms)} ms`}</span>} className="result">
      {rows.length > 0 ? (
        <Table label="Rows" columns={columns} rows={rows.slice(0, SHOWN_ROWS)} />
      ) : (
        <p className="card-body muted">No rows.</p>
      )}
    </Card>
  );
}
