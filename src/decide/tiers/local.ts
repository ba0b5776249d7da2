import type { LazyEmbedder } from '../../models/embedder.ts';
import { type Head, predict } from '../local/head.ts';
import { localModel } from '../local/learn.ts';
import type { SafeState } from '../state.ts';
import type { Reply } from './tier.ts';

/** Embeds the state once, and gives each head's answer. */
export async function askLocal(
  load: LazyEmbedder,
  { state, heads, until }: { state: SafeState; heads: readonly Head[]; until: number },
): Promise<Reply> {
  const embedder = await load();
  if (!embedder) throw new Error('the embedding model is not available');
  const vector = await embedder.embed(state.text, until);
  if (!vector) throw new Error('the state is too long to embed whole');
  const answers = heads.map((head) => {
    if (head.embedder !== embedder.version) return 'it was trained on another embedding model';
    const { distribution, similarity } = predict(head, vector);
    return similarity < head.minSimilarity ? 'the state is unlike its examples' : distribution;
  });
  return { model: localModel(embedder.version), answers };
}
