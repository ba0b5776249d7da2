import { redactJson } from '../logs/read/redact-json.ts';
import { digest, type State } from './question.ts';

const MAX_STATE_CHARS = 4 * 2 ** 20;

/** A state as it may be logged, embedded and sent. */
export interface SafeState {
  value: State;
  text: string;
  key: string;
}

/** JSON would turn these into `{}`, and so make all of them one state. */
function spelledOut(_: string, value: unknown): unknown {
  if (typeof value === 'bigint' || value instanceof RegExp) return String(value);
  if (value instanceof Error) return { ...value, name: value.name, message: value.message, cause: value.cause };
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  const kind = typeof value === 'object' && value?.constructor?.name;
  const isOpaque = kind && kind !== 'Object' && kind !== 'Array' && Object.keys(value as object).length === 0;
  if (isOpaque) throw new TypeError(`the state holds a ${kind}, which JSON can't`);
  return value;
}

export const textOf = (value: State): string => (typeof value === 'string' ? value : JSON.stringify(value));

export function safeState(state: State): SafeState {
  const json = JSON.stringify(state, spelledOut);
  if (json === undefined || json === 'null') throw new TypeError('the state is missing');
  if (json.length > MAX_STATE_CHARS)
    throw new RangeError(`the state is past the limit of ${MAX_STATE_CHARS / 2 ** 20} Mi characters`);
  const value = redactJson(JSON.parse(json)) as State;
  const text = textOf(value);
  return { value, text, key: digest(text, 16) };
}

/** A field to a line, with text as it would print. */
function laidOut(state: State): string {
  if (typeof state !== 'object' || Array.isArray(state)) return textOf(state);
  const fields = Object.entries(state).map(([name, value]) => `${name}: ${textOf(value).replaceAll('\n', '\n  ')}`);
  return fields.join('\n');
}

/** A state as a person is shown it. A carriage return or an escape would hide part of what they are asked to allow. */
export const readableState = (state: State): string =>
  laidOut(state)
    .replaceAll('\t', '  ')
    .replace(/[^\P{C}\n]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
