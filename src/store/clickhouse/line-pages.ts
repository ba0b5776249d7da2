import { LINE_KINDS, type Line, type LineKind } from '../../logs/line.ts';
import type { Job } from '../job.ts';

/** Lines of some jobs, in RowBinary: the job's place among `jobs`, `n`, `kind`, `step` and `text`. */
export interface LinePage {
  jobs: Job[];
  bytes: Uint8Array;
}

const FIXED_BYTES = 9;

/**
 * Feeds each job's lines, in order, to the function that `into` gives for it. Decoding line by line is several times
 * faster than parsing JSON, since one character beyond ASCII then slows only its own line.
 */
export function feedLines({ jobs, bytes }: LinePage, into: (job: Job) => (line: Line) => void): void {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const takers = jobs.map(into);
  let at = 0;
  const string = (): string => {
    let length = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = buffer[at++] as number;
      length |= (byte & 0x7f) << shift;
    }
    at += length;
    return length === 0 ? '' : buffer.toString(undefined, at - length, at);
  };
  let step = '';
  while (at < buffer.length) {
    const [owner, n] = [buffer.readUInt32LE(at), buffer.readUInt32LE(at + 4)];
    const kind = LINE_KINDS[buffer[at + 8] as number] as LineKind;
    at += FIXED_BYTES;
    const named = string();
    // Lines of one step share one string.
    if (named !== step) step = named;
    takers[owner]?.({ n, time: 0, kind, step, text: string() });
  }
}
