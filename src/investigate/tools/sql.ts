import { z } from 'zod';
import { TEXT_TABLES } from '../../store/clickhouse/schema.ts';
import { type Tool, tool } from './scope.ts';

const SHOWN_ROWS = 50;
const LIMITS = { seconds: 10, rows: 1_000_000, bytes: 2 ** 30 };

const cell = (value: unknown): string =>
  typeof value === 'string' ? value.replace(/[\t\n]/g, ' ') : JSON.stringify(value);

function sqlTool(hiddenTables: string[]): Tool {
  return tool({
    description: `One ClickHouse SELECT over this repository's rows. Gives at most ${SHOWN_ROWS} rows.`,
    input: z.object({ query: z.string() }),
    async run({ query }, { store, repo, until = Number.POSITIVE_INFINITY }) {
      const seconds = Math.max(1, Math.min(LIMITS.seconds, Math.ceil((until - performance.now()) / 1000)));
      const rows: object[] = [];
      for await (const row of store.clickhouse.readOnly(query, { ...LIMITS, seconds, repo, hiddenTables }))
        if (rows.push(JSON.parse(row)) > SHOWN_ROWS) break;
      if (!rows[0]) return 'No rows.';
      const lines = [Object.keys(rows[0]), ...rows.slice(0, SHOWN_ROWS).map(Object.values)].map((cells) =>
        cells.map(cell).join('\t'),
      );
      return [...lines, ...(rows.length > SHOWN_ROWS ? [`[cut at ${SHOWN_ROWS} rows]`] : [])].join('\n');
    },
  });
}

export const readersSql = sqlTool([]);
export const plannersSql = sqlTool(TEXT_TABLES);
