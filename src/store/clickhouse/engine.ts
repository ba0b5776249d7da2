import { type Connection, linesOf, type Params } from './connection.ts';
import { GuardedQueries, type Limits, PERSONS_LIMITS } from './guarded-query.ts';

/** All that the product asks of ClickHouse. */
export interface ClickHouse extends Connection {
  rows<Row>(sql: string, params?: Params): Promise<Row[]>;
  insert(table: string, rows: object[]): Promise<void>;
  /** Runs a person's or a model's query behind the guard, and streams its rows as JSON lines. */
  readOnly(sql: string, limits?: Limits): AsyncIterable<string>;
}

export function clickHouseOn(connection: Connection): ClickHouse {
  const clickhouse: ClickHouse = {
    ...connection,
    rows: async (sql, params = {}) =>
      linesOf(await connection.text(sql, params, 'JSONEachRow')).map((row) => JSON.parse(row)),
    async insert(table, rows) {
      if (rows.length > 0) await connection.insertLines(table, rows.map((row) => JSON.stringify(row)).join('\n'));
    },
    readOnly: (sql, limits = PERSONS_LIMITS) => guarded.run(sql, limits),
  };
  const guarded = new GuardedQueries(clickhouse);
  return clickhouse;
}
