import type { ClickHouse } from './engine.ts';

/** The tables that hold what a job printed. */
export const TEXT_TABLES = ['log_lines', 'tests', 'events', 'event_counts'];

/** The tables as the migrations left them, a line for each. The text is the same each time, so providers can cache it. */
export async function describeTables(clickhouse: ClickHouse, hidden: readonly string[] = []): Promise<string> {
  const tables = await clickhouse.rows<{ table: string; columns: [name: string, type: string, comment: string][] }>(
    `SELECT table, arrayMap(c -> [c.2, c.3, c.4], arraySort(groupArray((position, name, type, comment)))) AS columns FROM system.columns
     WHERE database = currentDatabase() AND table NOT IN ('migrations', 'pairing') AND NOT endsWith(table, '_feed') GROUP BY table ORDER BY table`,
  );
  const brief = (type: string): string =>
    type
      .replace(/LowCardinality\((\w+)\)/, '$1')
      .replace(/SimpleAggregateFunction\((\w+), .*/, 'to $1()')
      .replace(/^(DateTime)64.*|^String$|\s{1,40}(?= )/g, '$1')
      .replace(/ = \d+|\n/g, '');
  const described = ([name, type, comment]: string[]): string =>
    [name, brief(type ?? ''), comment && `[${comment}]`].filter(Boolean).join(' ');
  return tables
    .filter(({ table }) => !hidden.includes(table))
    .map(({ table, columns }) => `${table}: ${columns.map(described).join(', ')}`)
    .join('\n');
}
