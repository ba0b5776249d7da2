import type { ClickHouse } from './engine.ts';

/** The tables that hold what a job printed. */
export const TEXT_TABLES = ['log_lines', 'tests', 'events', 'event_counts'];

export interface Table {
  name: string;
  columns: { name: string; type: string; comment: string }[];
}

const brief = (type: string): string =>
  type
    .replace(/LowCardinality\((\w+)\)/, '$1')
    .replace(/SimpleAggregateFunction\((\w+), .*/, 'to $1()')
    .replace(/^(DateTime)64.*|\s{1,40}(?= )/g, '$1')
    .replace(/ = \d+|\n/g, '');

/** The tables as the migrations left them. */
export async function tablesOf(clickhouse: ClickHouse): Promise<Table[]> {
  const tables = await clickhouse.rows<{ table: string; columns: [name: string, type: string, comment: string][] }>(
    `SELECT table, arrayMap(c -> [c.2, c.3, c.4], arraySort(groupArray((position, name, type, comment)))) AS columns FROM system.columns
     WHERE database = currentDatabase() AND table NOT IN ('migrations', 'pairing') AND NOT endsWith(table, '_feed') GROUP BY table ORDER BY table`,
  );
  return tables.map(({ table, columns }) => ({
    name: table,
    columns: columns.map(([name, type, comment]) => ({ name, type: brief(type), comment })),
  }));
}

/** A line for each table. The text is the same each time, so providers can cache it. */
export async function describeTables(clickhouse: ClickHouse, hidden: readonly string[] = []): Promise<string> {
  const described = ({ name, type, comment }: Table['columns'][number]): string =>
    [name, type !== 'String' && type, comment && `[${comment}]`].filter(Boolean).join(' ');
  return (await tablesOf(clickhouse))
    .filter(({ name }) => !hidden.includes(name))
    .map(({ name, columns }) => `${name}: ${columns.map(described).join(', ')}`)
    .join('\n');
}
