// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this file's job is to remove them
import { anyOf } from '../patterns.ts';

const NEEDS_CLEANING = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffd\xa0]|\^\[\[/;

const ESCAPES = anyOf(
  [
    /\x1b\[8mha:[^\x1b]*/, // Jenkins hides its console notes in concealed text
    /(?:\x1b|\^\[)\[[0-?]{0,64}[ -/]{0,2}[@-~]/, // newer `gh` prints ESC as `^[`
    /\x1b[\]_P^X][^\x07\x1b]*(?:\x07|\x1b\\)/, // titles, links and Buildkite's stamps
    /\x1b[()][0-9A-Z]|\x1b[0-9=>DEMc]/,
  ],
  'g',
);

/** "Cursor to column 1" redraws a line just as a carriage return does. */
const LINE_RESTART = /\x1b\[[01]?G|\x1b\[\d{1,4};1H/g;

/** Controls, direction overrides, stray byte-order marks and the traces of invalid bytes. */
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ufffd]/g;

function applyBackspaces(text: string): string {
  const kept: string[] = [];
  for (const char of text) {
    if (char === '\b') kept.pop();
    else kept.push(char);
  }
  return kept.join('');
}

/** What a person would see of one line of terminal output. The result is safe to print. */
export function visibleText(raw: string): string {
  if (!NEEDS_CLEANING.test(raw)) return raw.trimEnd();
  const drawings = raw.replace(LINE_RESTART, '\r').replace(ESCAPES, '').replaceAll('\xa0', ' ').split('\r');
  for (const drawing of drawings.reverse()) {
    const text = (drawing.includes('\b') ? applyBackspaces(drawing) : drawing).replace(INVISIBLE, '').trimEnd();
    if (text) return text;
  }
  return '';
}
