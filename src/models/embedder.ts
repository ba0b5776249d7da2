import { setImmediate } from 'node:timers/promises';
import { type EmbeddingSource, embeddingFiles } from './embedding-files.ts';
import { addScaled, toUnit, type Vector } from './vectors.ts';

/** Sentence encoders are trained on about this many tokens. Longer text is read window by window. */
const WINDOW_TOKENS = 254;
const MAX_EMBEDDED_TOKENS = 8 * WINDOW_TOKENS;
/** No text this long has so few tokens, so it is refused before it is tokenised. */
const MAX_EMBEDDED_CHARS = 16 * MAX_EMBEDDED_TOKENS;

export interface Embedder {
  version: string;
  /** A unit vector for the whole text, or nothing if it is too long to read whole. It throws once `until` has passed. */
  embed(text: string, until?: number): Promise<Vector | undefined>;
}

/** Gives nothing if the model can't be had. */
export type LazyEmbedder = () => Promise<Embedder | undefined>;

export async function loadEmbedder(source: EmbeddingSource = {}): Promise<Embedder> {
  const files = await embeddingFiles(source);
  const [ort, { Tokenizer }] = await Promise.all([import('onnxruntime-web'), import('@huggingface/tokenizers')]);
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(files.weights);
  const tokenizer = new Tokenizer(files.tokenizer, files.tokenizerConfig);
  const marks: number[] = tokenizer.encode('').ids;

  let msPerToken = 0;

  async function tokenVectors(ids: number[]): Promise<Vector[]> {
    const fill: Record<string, number[]> = { input_ids: ids, attention_mask: ids.map(() => 1) };
    const tensor = (name: string) =>
      new ort.Tensor('int64', BigInt64Array.from(fill[name] ?? ids.map(() => 0), BigInt), [1, ids.length]);
    const outputs = await session.run(Object.fromEntries(session.inputNames.map((name) => [name, tensor(name)])));
    const states = outputs[session.outputNames[0] as string]?.data as Vector;
    const width = states.length / ids.length;
    return ids.map((_, token) => states.subarray(token * width, (token + 1) * width));
  }

  async function embed(text: string, until: number): Promise<Vector | undefined> {
    if (text.length > MAX_EMBEDDED_CHARS) return undefined;
    const ids: number[] = tokenizer.encode(text, { add_special_tokens: false }).ids;
    if (ids.length > MAX_EMBEDDED_TOKENS) return undefined;
    let sum: Vector | undefined;
    for (let at = 0; at === 0 || at < ids.length; at += WINDOW_TOKENS) {
      // A window holds the thread, so timers and replies get their turn before each.
      await setImmediate();
      if (performance.now() + Math.min(WINDOW_TOKENS, ids.length - at) * msPerToken > until)
        throw new Error('no time was left');
      const window = [...marks.slice(0, 1), ...ids.slice(at, at + WINDOW_TOKENS), ...marks.slice(1)];
      const started = performance.now();
      const vectors = await tokenVectors(window);
      msPerToken = Math.min(msPerToken || Number.POSITIVE_INFINITY, (performance.now() - started) / window.length);
      for (const vector of vectors) {
        sum ??= new Float32Array(vector.length);
        addScaled(sum, vector, 1);
      }
    }
    return toUnit(sum as Vector);
  }

  // The session runs one input at a time.
  let last: Promise<unknown> = Promise.resolve();
  return {
    version: files.version,
    embed(text, until = Number.POSITIVE_INFINITY) {
      const vector = last.then(() => embed(text, until));
      last = vector.catch(() => undefined);
      return vector;
    },
  };
}

/** Loads the model on first use. If that fails, `onUnavailable` hears why, once. */
export function lazyEmbedder(source: EmbeddingSource, onUnavailable: (why: string) => void): LazyEmbedder {
  let loading: Promise<Embedder | undefined> | undefined;
  return () =>
    (loading ??= loadEmbedder(source).catch(({ message, cause }: Error) => {
      onUnavailable(cause instanceof Error ? `${message}: ${cause.message}` : message);
      return undefined;
    }));
}
