import { fileURLToPath } from 'node:url';
import { embeddingFiles } from '../../src/models/embedding-files.ts';

export const MODEL_CACHE = fileURLToPath(new URL('../../node_modules/.cache/models', import.meta.url));

/** The tests use the real embedding model, fetched once before any of them runs. */
export async function setup() {
  await embeddingFiles({ cache: MODEL_CACHE });
}
