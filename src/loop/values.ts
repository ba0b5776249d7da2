export type Row = Record<string, unknown>;

export const isRecord = (value: unknown): value is Row =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** These read JSON that an agent wrote, where a field may be missing or have a new shape. */
export const record = (value: unknown): Row => (isRecord(value) ? value : {});
export const text = (value: unknown): string => (typeof value === 'string' ? value : '');
export const list = (value: unknown): Row[] => (Array.isArray(value) ? value.map(record) : []);

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
