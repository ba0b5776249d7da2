import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';
import { BadInput } from '../logs/bad-input.ts';
import type { Bytes } from '../logs/read/decode.ts';
import { asBadInput } from './problem.ts';
import { ProviderError } from './providers/provider.ts';

const MAX_FILE_BYTES = 2 * 2 ** 30;
/** Real logs shrink up to some hundred times. Only files made to explode come near deflate's ceiling of 1,032. */
const MAX_EXPANSION = 800;
const EXPANSION_GRACE_BYTES = 64 * 2 ** 20;
const CHUNK_BYTES = 1 << 16;
const HEAD_BYTES = 1024;

/** A file, an archive's entry or standard input. */
export interface Content {
  /** What messages call it. */
  name: string;
  /** In bytes, before unpacking; -1 if unknown. */
  size: number;
  /** Nothing is opened until this is iterated. Its errors are all `BadInput`, or a download's `ProviderError`. */
  bytes: Bytes;
  /** Of a plain file, which can be opened again. */
  path?: string | undefined;
}

export function refuseOversize(bytes: number, packedBytes = bytes): void {
  if (bytes > MAX_FILE_BYTES)
    throw new BadInput(`larger than the limit of ${MAX_FILE_BYTES / 2 ** 30} GiB for one file`);
  if (bytes > EXPANSION_GRACE_BYTES && bytes > packedBytes * MAX_EXPANSION) {
    throw new BadInput(`it unpacks to more than the limit of ${MAX_EXPANSION} times its size`);
  }
}

/** The first bytes of a stream, and the whole stream again. A failure to read is left for whoever reads the whole. */
export async function peek(bytes: Bytes): Promise<{ head: Buffer; bytes: Bytes }> {
  const source = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  let failure: unknown;
  try {
    while (head.length < HEAD_BYTES) {
      const next = await source.next();
      if (next.done) break;
      head = Buffer.concat([head, next.value]);
    }
  } catch (error) {
    failure = error;
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    try {
      if (head.length > 0) yield head;
      if (failure) throw failure;
      yield* { [Symbol.asyncIterator]: () => source };
    } finally {
      await source.return?.();
    }
  }
  return { head: head.subarray(0, HEAD_BYTES), bytes: whole() };
}

/** Gives all that could be unpacked before it reports damage, which a plain pipeline would not. */
async function* gunzip(packed: Bytes): AsyncGenerator<Uint8Array> {
  const stream = createGunzip({ chunkSize: CHUNK_BYTES });
  const unpacked: Buffer[] = [];
  let total = 0;
  stream.on('data', (chunk: Buffer) => unpacked.push(chunk));
  const ended = new Promise<Error | undefined>((resolve) => stream.on('error', resolve).on('end', resolve));
  try {
    for await (const chunk of packed) {
      await new Promise((resolve) => stream.once('close', resolve).write(chunk, resolve));
      stream.removeAllListeners('close');
      for (const piece of unpacked) total += piece.length;
      refuseOversize(total, stream.bytesWritten);
      yield* unpacked.splice(0);
      if (stream.destroyed) break;
    }
    stream.end();
    const failure = await ended;
    yield* unpacked;
    if (failure) throw failure;
  } finally {
    stream.destroy();
  }
}

/** Opens lazily, unpacks gzip whatever the name, and keeps to the limits. */
export function contentOf(name: string, size: number, open: () => Bytes | Promise<Bytes>): Content {
  async function* read(): AsyncGenerator<Uint8Array> {
    try {
      refuseOversize(size);
      const { head, bytes } = await peek(await open());
      let total = 0;
      for await (const chunk of head[0] === 0x1f && head[1] === 0x8b ? gunzip(bytes) : bytes) {
        total += chunk.length;
        refuseOversize(total);
        yield chunk;
      }
    } catch (error) {
      throw error instanceof ProviderError ? error : asBadInput(error);
    }
  }
  return { name, size, bytes: read() };
}

export function fileContent(path: string, size: number, name = path): Content {
  const content = contentOf(name, size, () => createReadStream(path, { highWaterMark: CHUNK_BYTES }));
  return { ...content, path: size >= 0 ? path : undefined };
}
