import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

const CHUNK_BYTES = 8 * 2 ** 20;
const NEWLINE = 10;

export const today = (): string => new Date().toISOString().slice(0, 10);

/** A file of JSON lines that many processes append to. Each reader takes up where it left off. */
export class LineFile<Row> {
  readonly path: string;
  /** The bytes read so far. */
  offset: number;
  #hasWritten = false;

  constructor(path: string, offset = 0) {
    this.path = path;
    this.offset = offset;
  }

  append(rows: readonly Row[]): void {
    if (!this.#hasWritten) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    // The first newline ends whatever a killed writer left unfinished.
    const text = (this.#hasWritten ? '' : '\n') + rows.map((row) => `${JSON.stringify(row)}\n`).join('');
    appendFileSync(this.path, text, { mode: 0o600 });
    this.#hasWritten = true;
  }

  /** The whole rows added since the last call, in batches. */
  *newRows(): Generator<Row[]> {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    for (let length = CHUNK_BYTES; this.offset < size; ) {
      const chunk = this.#read(Math.min(length, size - this.offset));
      const end = chunk.lastIndexOf(NEWLINE) + 1;
      if (end === 0 && chunk.length < length) return;
      if (end === 0) length *= 2;
      this.offset += end;
      yield chunk
        .toString('utf8', 0, end)
        .split('\n')
        .flatMap(parseWhole<Row>);
    }
  }

  #read(length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    const descriptor = openSync(this.path, 'r');
    try {
      return buffer.subarray(0, readSync(descriptor, buffer, 0, length, this.offset));
    } finally {
      closeSync(descriptor);
    }
  }
}

function parseWhole<Row>(line: string): Row[] {
  try {
    return line ? [JSON.parse(line)] : [];
  } catch {
    return [];
  }
}
