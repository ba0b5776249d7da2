import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { decode } from '../logs/read/decode.ts';
import { safeText } from '../logs/read/redact.ts';
import { asBadInput } from '../sources/problem.ts';
import { Refusal } from './errors.ts';

const MAX_BYTES = 2 ** 20;

/** Reads a small JSON file of the user's. Whatever `interpret` throws is reported under the file's name. */
export async function readJsonFile<T>(path: string, interpret: (value: unknown) => T): Promise<T> {
  try {
    const stream = createReadStream(path, { end: MAX_BYTES });
    const json = await text(decode(stream));
    if (stream.bytesRead > MAX_BYTES) throw new Error('the file is past the limit of 1 MiB');
    if (!json.trim()) throw new Error('the file is empty');
    return interpret(JSON.parse(json));
  } catch (error) {
    const cause = error instanceof SyntaxError ? `not JSON: ${error.message}` : asBadInput(error).message;
    throw new Refusal(safeText(`${path}: ${cause}`));
  }
}

/** Gives each field the known name that it spells, so that `max_error` and `MaxError` are `maxError`. */
export function withKnownNames(value: unknown, names: readonly string[]): Record<string, unknown> {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw new TypeError('not a JSON object');
  const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  return Object.fromEntries(
    Object.entries(value).map(([field, inner]) => [names.find((name) => fold(name) === fold(field)) ?? field, inner]),
  );
}
