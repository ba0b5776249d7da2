import { BadInput } from '../bad-input.ts';
import { type Bytes, MAX_LINE_CHARS, splitLines } from './decode.ts';
import { visibleText } from './terminal.ts';

const MAX_LINES = 50_000_000;

/** Progress draws the same words again with other numbers. Lines of their own say other things. */
function hidesLines(line: string): boolean {
  let first: string | undefined;
  for (const [drawing] of line.matchAll(/[^\r]+/g)) {
    const words = visibleText(drawing).replace(/\P{L}/gu, '');
    first ||= words;
    if (words && words !== first) return true;
  }
  return false;
}

/** Read as one line, a file whose lines end in CR alone would show only the last of them. */
async function* unlessCrOnly(batches: AsyncIterable<string[]>): AsyncGenerator<string[]> {
  let held: string[] | undefined;
  let isPastStart = false;
  for await (const lines of batches) {
    if (isPastStart) {
      yield lines;
      continue;
    }
    held = [...(held ?? []), ...lines];
    isPastStart = held.length > 2 || Boolean(held[1]?.trim()) || !hidesLines(held[0] ?? '');
    if (isPastStart) yield held;
  }
  if (held && !isPastStart)
    throw new BadInput(String.raw`its lines end in CR alone, which reads as one line; convert it with tr '\r' '\n'`);
}

/** The lines of a user's file. Where some of its text can't be given, it says so, after all that can. */
export async function* wholeLines(bytes: Bytes): AsyncGenerator<string[]> {
  let count = 0;
  let firstCut = 0;
  for await (const lines of unlessCrOnly(splitLines(bytes))) {
    const room = MAX_LINES - count;
    yield lines.length > room ? lines.slice(0, room) : lines;
    if (lines.length > room) throw new BadInput(`it is past the limit of ${MAX_LINES / 1e6} million lines`);
    // Only the first of a batch can have spanned chunks.
    if ((lines[0]?.length ?? 0) > MAX_LINE_CHARS) firstCut ||= count + 1;
    count += lines.length;
  }
  if (firstCut)
    throw new BadInput(
      `the line is past the limit of ${MAX_LINE_CHARS / 2 ** 20} Mi characters, and was cut`,
      firstCut,
    );
}
