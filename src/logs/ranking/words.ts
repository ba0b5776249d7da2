import { bare } from '../structure/bare.ts';
import { type Column, smoothed } from './features.ts';

const READ_CHARS = 160;
const SHAPE_CHARS = 5;

/** A line's distinct words, and the shape of its start and end. */
export function termsOf(line: string): string[] {
  const text = bare(line).text.trim().slice(0, READ_CHARS);
  // The words of a path are the project's, and say nothing of the line.
  const words =
    text
      .replace(/(?<!\S)\S*[/\\]\S*/g, ' ')
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]{2,20}/g) ?? [];
  const shape = text
    .replace(/[a-z]+/gi, 'a')
    .replace(/\d+/g, '0')
    .replace(/(.)\1+/gu, '$1$1');
  return [...new Set([...words, `^${words[0] ?? ''}`, `<${shape.slice(0, SHAPE_CHARS)}`, `>${shape.slice(-3)}`])];
}

/** `weightOf` gives the log odds that a line with a term is part of an explanation. */
export function wordColumns(
  terms: readonly string[][],
  indexes: readonly number[],
  weightOf: (term: string) => number | undefined,
): Column[] {
  const weights = terms.map((line) => line.map((term) => weightOf(term) ?? 0));
  const mean = Float32Array.from(
    weights,
    (line) => line.reduce((sum, weight) => sum + weight) / Math.sqrt(line.length),
  );
  return [
    mean,
    Float32Array.from(weights, (line) => Math.max(...line)),
    Float32Array.from(weights, (line) => Math.min(...line)),
    ...[3, 12].flatMap((reach) => [smoothed(mean, indexes, reach, [1]), smoothed(mean, indexes, reach, [-1])]),
  ];
}
