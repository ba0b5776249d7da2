import type { ConstructorOptions } from 'pg-boss';

/** Somewhere to run SQL: the database, or a transaction in it. Times come back as epoch milliseconds. */
export interface Sql {
  query<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
  /** Runs several statements, with no parameters, and gives the rows of all. */
  script(sql: string): Promise<unknown[]>;
}

export interface Postgres extends Sql {
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** Holds these locks against all who use this database, until `work` ends or its process does. */
  locked<T>(locks: readonly number[], work: () => Promise<T>): Promise<T>;
  /** How pg-boss reaches this database. */
  forQueue(): Promise<ConstructorOptions>;
  close(): Promise<void>;
}

/** For passing a time as a parameter or inside JSON. */
export const iso = (time: number): string => new Date(time).toISOString();
