import { DecodeStream } from 'encoding-sniffer';
import { BadInput } from '../bad-input.ts';

export type Bytes = AsyncIterable<Uint8Array>;

export const MAX_LINE_CHARS = 16 * 2 ** 20;
const BOM_BYTES = 3;
const XML_DECLARATION_BYTES = 256;
const SAMPLE_CHARS = 16_384;
const BINARY_SHARE = 0.15;
const READABLE_LINES = 3;

/** Text by its byte-order mark, else UTF-8. XML may also declare its encoding. */
export async function* decode(bytes: Bytes, format: 'text' | 'xml' = 'text'): AsyncGenerator<string> {
  const maxBytes = format === 'xml' ? XML_DECLARATION_BYTES : BOM_BYTES;
  const decoder = new DecodeStream({ defaultEncoding: 'utf-8', maxBytes });
  // Fed by hand: a pipeline would discard the text it holds when its source fails, and a cut file's last lines matter.
  for await (const chunk of bytes) {
    decoder.write(chunk);
    yield decoder.read() ?? '';
  }
  yield* decoder.end();
}

/** Real logs hold runs of zero bytes, other encodings and dumped binaries, so a few readable lines make it a log. */
function refuseBinary(start: string): void {
  const sample = start.replaceAll('\0', '');
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what sets binary data apart
  const odd = sample.match(/[\x01-\x06\x0e-\x1a\x1c-\x1f\ufffd]/g)?.length ?? 0;
  if (odd <= Math.max(4, sample.length * BINARY_SHARE)) return;
  const readable = start.match(/^[\t -~]{12,}\r?\n/gm)?.length ?? 0;
  if (readable < READABLE_LINES) throw new BadInput('binary data, not text');
}

/** Lines in batches, split at `\n` only. If the source fails, all that was read is given before the error. */
export async function* splitLines(bytes: Bytes): AsyncGenerator<string[]> {
  let open = '';
  let sampled = false;
  const extend = (more: string): string => {
    if (open.length > MAX_LINE_CHARS) return open;
    const whole = open + more;
    return whole.length > MAX_LINE_CHARS ? `${whole.slice(0, MAX_LINE_CHARS)} [line cut]` : whole;
  };
  try {
    for await (const text of decode(bytes)) {
      if (!text) continue;
      if (!sampled) refuseBinary(text.slice(0, SAMPLE_CHARS));
      sampled = true;
      const lines = text.split('\n');
      lines[0] = extend(lines[0] ?? '');
      open = lines.pop() ?? '';
      if (lines.length > 0) yield lines;
    }
  } finally {
    if (open) yield [open];
  }
}
