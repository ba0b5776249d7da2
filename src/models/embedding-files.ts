import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';

const DEFAULT_EMBEDDING_MODEL = 'Xenova/all-MiniLM-L6-v2';
/** Stored vectors are only comparable with those of the same weights. */
const DEFAULT_REVISION = '751bff37182d3f1213fa05d7196b954e230abad9';
const WEIGHTS = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'] as const;
const STALL_MS = 10_000;

export interface EmbeddingSource {
  /** A model on the Hugging Face hub, or a folder laid out like one. */
  model?: string | undefined;
  /** Where a model from the hub is kept. */
  cache?: string | undefined;
  onDownload?: ((done: number, total: number) => void) | undefined;
}

export interface EmbeddingFiles {
  /** Differs for any other weights. */
  version: string;
  weights: Buffer;
  tokenizer: object;
  tokenizerConfig: object;
}

async function download(url: string, target: string, onDownload?: EmbeddingSource['onDownload']): Promise<void> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`${new URL(url).host} does not answer`)), STALL_MS);
  try {
    const response = await fetch(url, { signal: stalled.signal });
    if (!response.ok || !response.body) throw new Error(`${url} gave ${response.status}`);
    if (response.headers.get('content-type')?.includes('html')) throw new Error(`${url} gave a web page`);
    const chunks: Uint8Array[] = [];
    let done = 0;
    for await (const chunk of response.body) {
      timer.refresh();
      chunks.push(chunk);
      done += chunk.length;
      onDownload?.(done, Math.max(done, Number(response.headers.get('content-length'))));
    }
    const partial = `${target}.${randomUUID()}`;
    await mkdir(dirname(target), { recursive: true });
    await writeFile(partial, chunks);
    await rename(partial, target);
  } finally {
    clearTimeout(timer);
  }
}

/** Where the model is kept, and the address of each file that is not there yet. */
export function embeddingPlace(source: EmbeddingSource): { folder: string; missing: { name: string; url: string }[] } {
  const model = source.model || DEFAULT_EMBEDDING_MODEL;
  if (existsSync(model)) return { folder: model, missing: [] };
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(model)) throw new Error(`${model} is neither a folder nor a model on the hub`);
  const revision = model === DEFAULT_EMBEDDING_MODEL ? DEFAULT_REVISION : 'main';
  const root = source.cache || process.env.CULPRIT_CACHE || envPaths('culprit', { suffix: '' }).cache;
  const folder = join(root, model, revision);
  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/(?<!\/)\/+$/, '');
  const missing = ['tokenizer_config.json', 'tokenizer.json', WEIGHTS[0]]
    .filter((name) => !existsSync(join(folder, name)))
    .map((name) => ({ name, url: `${hub}/${model}/resolve/${revision}/${name}` }));
  return { folder, missing };
}

export async function embeddingFiles(source: EmbeddingSource): Promise<EmbeddingFiles> {
  const { folder, missing } = embeddingPlace(source);
  for (const { name, url } of missing)
    await download(url, join(folder, name), name === WEIGHTS[0] ? source.onDownload : undefined);
  const path = WEIGHTS.map((name) => join(folder, name)).find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`${folder} has no ${WEIGHTS[1]}`);
  const json = async (name: string): Promise<object> => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const weights = await readFile(path);
  return {
    version: createHash('sha256').update(weights).digest('hex').slice(0, 12),
    weights,
    tokenizer: await json('tokenizer.json'),
    tokenizerConfig: await json('tokenizer_config.json'),
  };
}
