import { Condenser } from '../logs/condense.ts';
import { excerpt } from '../logs/excerpt.ts';
import { type Line, withoutTag } from '../logs/line.ts';
import { mask } from '../logs/mask.ts';
import { parseLog } from '../logs/read/parse-log.ts';
import { extractSymptoms, ownName } from '../logs/symptoms/extract.ts';
import type { IssueSymptom } from '../store/postgres/symptoms.ts';

/** Fewer characters than this could stand in any failure. */
const TELLING_CHARS = 12;

/** A command's output as clean, redacted lines. */
export async function linesOf(output: string): Promise<readonly Line[]> {
  const condenser = new Condenser();
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield Buffer.from(output);
  }
  // Output that is empty or binary has no lines.
  await parseLog([{ bytes: bytes() }], { line: (line) => condenser.add(line), jobEnd() {} }).catch(() => {});
  return condenser.lines();
}

/** The lines that explain a failure. */
export const gistOf = (lines: readonly Line[], chars: number): string =>
  excerpt(lines, chars)
    .map(({ text }) => text)
    .join('\n');

/** Paths differ between a runner and here, so only a file's own name counts. */
const plain = (text: string): string =>
  mask(withoutTag(text).replace(/(?:file:\/\/|(?<![\w.@~-]))(?:[\w.@~-]*\/){1,64}(?=[\w.-])/g, ''))
    .replace(/\s+|…$/g, ' ')
    .trim();

/** Whether a run here shows one of the issue's symptoms. Its tools may be of other versions, and it has no test report. */
export function showsSymptom(lines: readonly Line[], known: IssueSymptom[]): boolean {
  const seen = extractSymptoms({ lines });
  const printed = lines.map(({ text }) => plain(text)).join('\n');
  const isPrinted = (text: string): boolean => plain(text).length >= TELLING_CHARS && printed.includes(plain(text));
  const failedTests = seen.flatMap(({ kind, text }) => (kind === 'test' ? ownName(text.split('\n', 1)[0] ?? '') : []));
  return known.some(({ fingerprint, kind, title, lines: quotes }) => {
    if (seen.some((symptom) => symptom.fingerprint === fingerprint || plain(symptom.title) === plain(title)))
      return true;
    if (kind === 'test')
      return failedTests.some(
        (name) => `${ownName(title.split(': ', 1)[0] ?? '')}:` === `${name}:` || title.startsWith(`${name}:`),
      );
    return kind === 'error' ? isPrinted(title) : isPrinted(title) || quotes.some(({ text }) => isPrinted(text));
  });
}
