import { type OpenAPIHono, z } from '@hono/zod-openapi';
import { Refusal } from '../../app/errors.ts';
import { tablesOf } from '../../store/clickhouse/schema.ts';
import { type ApiSetting, endpoint, jsonText } from './endpoint.ts';
import { TABLE } from './page-schemas.ts';
import { NUMBER } from './schemas.ts';

/** A reply is held in memory, beside the server's other work. */
const SQL_LIMITS = { seconds: 30, rows: 100_000, bytes: 2 ** 30 };
const MAX_REPLY_CHARS = 64 * 2 ** 20;

export function addSql(api: OpenAPIHono, { service }: ApiSetting): void {
  const { clickhouse } = service.pipeline.store;
  endpoint(
    api,
    {
      at: 'POST /sql',
      summary: 'The rows of one ClickHouse query that only reads',
      json: z.object({ query: z.string(), limit: NUMBER.optional().describe('Stop after this many rows') }),
      reply: z.array(z.record(z.string(), z.unknown())),
    },
    async ({ query, limit }) => {
      const rows: string[] = [];
      let chars = 0;
      for await (const row of clickhouse.readOnly(query, SQL_LIMITS)) {
        chars += row.length;
        if (chars > MAX_REPLY_CHARS) throw new Refusal('The rows are past the limit of 64 MiB. Narrow the query.');
        if (rows.push(row) === limit) break;
      }
      // Parsing them would round a 64-bit number.
      return jsonText(`[${rows.join()}]`);
    },
  );
  endpoint(api, { at: 'GET /sql/tables', summary: 'The tables that a query may read', reply: z.array(TABLE) }, () =>
    tablesOf(clickhouse),
  );
}
