/** Somewhere to run SQL: the database, or a transaction in it. Times come back as epoch milliseconds. */
export interface Sql {
  query<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
  /** Runs several statements, with no parameters. */
  script(sql: string): Promise<void>;
}

export interface Postgres extends Sql {
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** For passing a time as a parameter or inside JSON. */
export const iso = (time: number): string => new Date(time).toISOString();
