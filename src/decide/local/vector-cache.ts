import { join } from 'node:path';
import type { Embedder } from '../../models/embedder.ts';
import { LineFile } from '../../models/line-file.ts';
import type { Vector } from '../../models/vectors.ts';
import { digest } from '../question.ts';

export type OnProgress = (done: number, total: number) => void;

const encode = (vector: Vector): string =>
  Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength).toString('base64');
const decode = (text: string): Vector => new Float32Array(Uint8Array.from(Buffer.from(text, 'base64')).buffer);

/** Embeds texts, each only once however often a question is refitted. A text too long to embed gets no vector. */
export async function cachedVectors(
  texts: readonly string[],
  { embedder, folder, onProgress }: { embedder: Embedder; folder: string; onProgress?: OnProgress | undefined },
): Promise<(Vector | undefined)[]> {
  const file = new LineFile<[key: string, vector: string]>(join(folder, 'vectors', `${embedder.version}.jsonl`));
  const keys = texts.map((text) => digest(text, 16));
  const vectors = new Map<string, Vector | undefined>(keys.map((key) => [key, undefined]));
  for (const rows of file.newRows())
    for (const [key, vector] of rows) if (vectors.has(key)) vectors.set(key, decode(vector));
  for (const [index, key] of keys.entries()) {
    if (vectors.get(key)) continue;
    const vector = await embedder.embed(texts[index] as string);
    if (vector) file.append([[key, encode(vector)]]);
    vectors.set(key, vector);
    onProgress?.(index + 1, keys.length);
  }
  return keys.map((key) => vectors.get(key));
}
