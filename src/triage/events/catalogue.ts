import { Kinds } from '../../logs/events/kinds.ts';
import { messageIn } from '../../logs/events/shape.ts';
import { kindsOf, type Selection, type StoredKind } from '../../store/clickhouse/events.ts';
import { streamNamed } from '../../store/postgres/streams.ts';
import type { Store } from '../../store/store.ts';
import type { Episode } from './episode.ts';

/** A stream's kinds. An event keeps the kind that it was stored with, which later events may have widened since. */
export class Catalogue {
  readonly kinds: Kinds;
  readonly stored: StoredKind[];

  private constructor(stored: StoredKind[], names: string[] | undefined) {
    this.stored = stored;
    this.kinds = new Kinds(names).learn(stored.map(({ kind }) => kind));
  }

  static async of(store: Store, repo: string): Promise<Catalogue> {
    return new Catalogue(
      await kindsOf(store.clickhouse, repo),
      (await streamNamed(await store.postgres(), repo))?.names,
    );
  }

  /** What a kind has become. */
  widest(kind: string): string {
    return this.kinds.learn([kind]).of(kind);
  }

  /** The events that these episodes are about. */
  selectionOf(episodes: Pick<Episode, 'what' | 'subject' | 'kind' | 'gravity'>[]): Selection {
    const [{ what, subject, gravity }] = episodes as [Episode];
    if (what === 'flood') return {};
    if (what === 'answer') return { answer: subject };
    const wanted = new Set(episodes.map(({ kind }) => this.widest(kind)));
    const kinds = this.stored
      .map(({ kind }) => kind)
      .filter((kind) => wanted.has(this.widest(kind)) || wanted.has(this.widest(messageIn(kind))));
    return { kinds, isError: gravity === 'error' };
  }
}
