import { isSecretField, REDACTED, redactText } from '../logs/read/redact.ts';
import { digest, type State } from './question.ts';

export const MAX_STATE_CHARS = 4 * 2 ** 20;

/** A state as it may be logged, embedded and sent. */
export interface SafeState {
  value: State;
  text: string;
  key: string;
}

function redactValue(name: string, value: unknown): unknown {
  if ((typeof value === 'string' || typeof value === 'number') && isSecretField(name, String(value))) return REDACTED;
  if (typeof value === 'string') return redactText(value);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  // Sorted, so that two spellings of one object are one state.
  const fields = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(fields.map(([field, inner]) => [redactText(field), inner]));
}

export const textOf = (value: State): string => (typeof value === 'string' ? value : JSON.stringify(value));

export function safeState(state: State): SafeState {
  const json = JSON.stringify(state);
  if (json === undefined || json === 'null') throw new TypeError('the state is missing');
  if (json.length > MAX_STATE_CHARS)
    throw new RangeError(`the state is past the limit of ${MAX_STATE_CHARS / 2 ** 20} Mi characters`);
  const value: State = JSON.parse(json, redactValue);
  const text = textOf(value);
  return { value, text, key: digest(text, 16) };
}
