import { closeSync, openSync, readSync, rmSync, statfsSync, unlinkSync, writeFileSync } from 'node:fs';

const BUFFER_BYTES = 1 << 20;
const LENGTH_BYTES = 4;
const MAX_BYTES_PER_CHAR = 3;

const NO_BUFFER = Buffer.alloc(0);
/** The buffer of the last file that was closed. A new one for each job would keep the garbage collector busy. */
let spare: Buffer | undefined;

/** Writes rows in ClickHouse's RowBinary format to a file, so that a log of any size passes through little memory. */
export class RowFile {
  readonly path: string;
  #descriptor: number | undefined;
  #buffer: Buffer = NO_BUFFER;
  #used = 0;
  #flushed = 0;

  constructor(path: string) {
    this.path = path;
  }

  get bytes(): number {
    return this.#flushed + this.#used;
  }

  uint8(value: number): void {
    this.#reserve(1);
    this.#buffer[this.#used++] = value;
  }

  uint32(value: number): void {
    this.#reserve(4);
    this.#used = this.#buffer.writeUInt32LE(value, this.#used);
  }

  float64(value: number): void {
    this.#reserve(8);
    this.#used = this.#buffer.writeDoubleLE(value, this.#used);
  }

  string(value: string): void {
    this.#reserve(LENGTH_BYTES + value.length * MAX_BYTES_PER_CHAR);
    const length = this.#buffer.write(value, this.#used + LENGTH_BYTES);
    // The length is a varint padded to four bytes, so the text needn't be measured before it is written.
    const varint =
      (length & 0x7f) | ((length << 1) & 0x7f00) | ((length << 2) & 0x7f0000) | ((length << 3) & 0x7f000000);
    this.#buffer.writeUInt32LE(varint | 0x808080, this.#used);
    this.#used += LENGTH_BYTES + length;
  }

  flush(): void {
    if (this.#used > 0) this.#write(this.#buffer.subarray(0, this.#used));
    this.#used = 0;
  }

  /** Moves the rows of another file to the end of this one. */
  take(path: string): void {
    const source = openSync(path, 'r');
    try {
      for (let read = 1; read > 0; this.#used += read) {
        this.#reserve(1);
        read = readSync(source, this.#buffer, this.#used, this.#buffer.length - this.#used, null);
      }
    } finally {
      closeSync(source);
    }
    unlinkSync(path);
  }

  /** Closes the file and gives its path, unless it has no rows. */
  release(): string | undefined {
    this.flush();
    this.#close();
    return this.bytes > 0 ? this.path : undefined;
  }

  remove(): void {
    this.#close();
    rmSync(this.path, { force: true });
  }

  #write(bytes: Buffer): void {
    this.#descriptor ??= openSync(this.path, 'w');
    // A merge may be counting on half of the room, and would not notice losing it.
    const { bavail, bsize } = statfsSync(this.path);
    if (this.#flushed + 2 * bytes.length > bavail * bsize) throw new Error('No space left on the device to spool rows');
    writeFileSync(this.#descriptor, bytes);
    this.#flushed += bytes.length;
  }

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    if (this.#buffer.length === BUFFER_BYTES) spare = this.#buffer;
    [this.#buffer, this.#used] = [NO_BUFFER, 0];
  }

  #reserve(bytes: number): void {
    if (this.#used + bytes <= this.#buffer.length) return;
    this.flush();
    if (bytes <= this.#buffer.length) return;
    this.#buffer = bytes <= BUFFER_BYTES && spare ? spare : Buffer.allocUnsafe(Math.max(bytes, BUFFER_BYTES));
    spare = undefined;
  }
}
