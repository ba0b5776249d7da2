import type { SharedSpending } from '../../models/budget.ts';
import type { Sql } from './sql.ts';

/** Keeps workers on several machines under one daily cap. */
export function spendingIn(sql: Sql): SharedSpending {
  return {
    async add(day, usd, cap = Number.MAX_VALUE) {
      const rows = await sql.query(
        `INSERT INTO spending SELECT $1::date, $2::float8 WHERE $2::float8 <= $3::float8
         ON CONFLICT (day) DO UPDATE SET usd = spending.usd + $2 WHERE spending.usd + $2 <= $3 RETURNING day`,
        [day, usd, cap],
      );
      return rows.length > 0;
    },
  };
}
