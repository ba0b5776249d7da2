/** How a stream is to be read, where its usual names and spellings don't say. */
export interface Mapping {
  format?: 'json' | 'csv' | 'syslog' | 'logfmt' | undefined;
  /** Each names a field, or several whose values are joined. A nested field is named with dots. */
  time?: string[] | undefined;
  source?: string[] | undefined;
  level?: string[] | undefined;
  message?: string[] | undefined;
  dateOrder?: 'day-first' | 'month-first' | undefined;
  /** Of times that name none. By default UTC. */
  timeZone?: string | undefined;
}

/** A record as its format gives it: flat, with every value as text. */
export type Fields = [name: string, value: string][];

export interface Row {
  n: number;
  fields: Fields;
}
