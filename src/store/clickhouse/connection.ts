import type { Settings } from './settings.ts';

export type Params = Record<string, unknown>;
type Format = 'JSONEachRow' | 'JSONCompactColumns' | 'TabSeparatedRaw';

/** A file of RowBinary on this machine, with its columns. */
interface RowSource {
  path: string;
  structure: string;
}

/** Stands for the `RowSource` in a statement. */
export const ROWS = '$rows';

/** All in which one way of reaching ClickHouse differs from another. Values travel as parameters, written `{name:Type}`. */
export interface Connection {
  database: string;
  run(sql: string, params?: Params): Promise<void>;
  text(sql: string, params: Params, format: Format): Promise<string>;
  rowBinary(sql: string, params: Params): Promise<Uint8Array>;
  insertLines(table: string, jsonLines: string): Promise<void>;
  /** Runs an `INSERT … SELECT` from `ROWS`. */
  load(sql: string, params: Params, rows: RowSource): Promise<void>;
  /** Streams a query's rows as JSON lines, under settings that no other query sees. */
  confined(sql: string, settings: Settings): AsyncIterable<string[]>;
  /** Ends the inserts that a killed process left running. */
  stopInserts(): Promise<void>;
  close(): Promise<void>;
}

export const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

/** A table's columns, as a `RowSource` names them. */
export async function structureOf({ text }: Pick<Connection, 'text'>, table: string): Promise<string> {
  const [names, types] = JSON.parse(await text(`DESCRIBE TABLE ${table}`, {}, 'JSONCompactColumns')) as [
    string[],
    string[],
  ];
  return names.map((name, index) => `${name} ${types[index]}`).join(', ');
}
