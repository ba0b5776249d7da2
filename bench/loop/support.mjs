import { readFileSync } from 'node:fs';

export const readRows = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const percent = (part, whole) => Math.round((1000 * part) / whole) / 10;
