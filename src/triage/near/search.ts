import { clip } from '../../logs/line.ts';
import type { Symptom } from '../../logs/symptoms/symptom.ts';
import type { Embedder, LazyEmbedder } from '../../models/embedder.ts';
import type { Sql } from '../../store/postgres/sql.ts';
import {
  type Hit,
  type Original,
  originalsUnder,
  saveMeaning,
  searchByMeaning,
  searchExactly,
  unembedded,
} from '../../store/postgres/symptom-search.ts';
import { overlap, wordKeys } from './wording.ts';

const EMBEDDED_CHARS = 300;
/** A long history is embedded over several runs, latest first, so that no one verdict waits for all of it. */
const EMBEDDED_AT_ONCE = 1000;
const HITS = 8;
const MIN_OVERLAP = 0.4;
const MIN_SIMILARITY = 0.7;
/** A person's few words are far less like a symptom than another symptom is. */
const LOOSE = { similarity: 0.25, hits: 100, catchUpMs: 1000 };

const meaningOf = ({ title, text }: Pick<Symptom, 'title' | 'text'>): string =>
  clip([title, ...text.split('\n').slice(1)].join('\n'), EMBEDDED_CHARS);

const onePerIssue = <T extends Original>(hits: T[]): T[] =>
  hits.filter((hit, at) => hits.findIndex(({ issue }) => issue === hit.issue) === at);

/** Embeds what has yet to be, until the given time, and says whether that was all. */
async function catchUp(sql: Sql, embedder: Embedder, repo: string | undefined, until = Infinity): Promise<boolean> {
  const owed = await unembedded(sql, { repo, model: embedder.version }, EMBEDDED_AT_ONCE);
  for (const hit of owed) {
    if (performance.now() > until) return false;
    const meaning = await embedder.embed(
      hit.source === 'symptom' ? meaningOf(hit) : clip(hit.cause ?? '', EMBEDDED_CHARS),
    );
    if (meaning) await saveMeaning(sql, embedder.version, hit, meaning);
  }
  return owed.length < EMBEDDED_AT_ONCE;
}

/** The issues nearest to what a person typed, in one repository or all. Nothing, if the embedding model can't be had. */
export async function searchLoosely(
  sql: Sql,
  lazyEmbedder: LazyEmbedder,
  text: string,
  repo: string | undefined,
): Promise<{ issues: number[]; isPartial: boolean } | undefined> {
  const embedder = await lazyEmbedder();
  const vector = await embedder?.embed(clip(text, EMBEDDED_CHARS * 2));
  if (!embedder || !vector) return undefined;
  const isWhole = await catchUp(sql, embedder, repo, performance.now() + LOOSE.catchUpMs);
  const hits = await searchByMeaning(sql, { repo, model: embedder.version }, vector, LOOSE.hits);
  const close = onePerIssue(hits).filter(({ similarity }) => similarity >= LOOSE.similarity);
  return { issues: close.map(({ issue }) => issue), isPartial: !isWhole };
}

/** Finds known issues of one repository. Nothing is embedded until something is searched for by meaning. */
export class IssueSearch {
  readonly #sql: Sql;
  readonly #embedder: LazyEmbedder;
  readonly #repo: string;
  #isCaughtUp = false;

  constructor(sql: Sql, embedder: LazyEmbedder, repo: string) {
    this.#sql = sql;
    this.#embedder = embedder;
    this.#repo = repo;
  }

  exactly(text: string): Promise<Hit[]> {
    return searchExactly(this.#sql, this.#repo, text, HITS);
  }

  /** Nothing at all, if the embedding model can't be had. */
  async byMeaning(text: string): Promise<(Hit & { similarity: number })[] | undefined> {
    const embedder = await this.#embedder();
    const vector = await embedder?.embed(clip(text, EMBEDDED_CHARS * 2));
    if (!embedder || !vector) return undefined;
    const space = { repo: this.#repo, model: embedder.version };
    if (!this.#isCaughtUp) await catchUp(this.#sql, embedder, this.#repo);
    this.#isCaughtUp = true;
    return onePerIssue(await searchByMeaning(this.#sql, space, vector, HITS * 3)).slice(0, HITS);
  }

  /** The closest by words and the closest by meaning, where they are close at all. */
  async candidatesFor(symptom: Symptom): Promise<Original[]> {
    const keyed = await originalsUnder(
      this.#sql,
      wordKeys(symptom).map((key) => ({ repo: this.#repo, key })),
    );
    const byWords = keyed
      .filter((known) => overlap(known, symptom) >= MIN_OVERLAP)
      .sort((a, b) => overlap(b, symptom) - overlap(a, symptom));
    const byMeaning =
      (await this.byMeaning(meaningOf(symptom)))?.filter(({ similarity }) => similarity >= MIN_SIMILARITY) ?? [];
    return onePerIssue([...byWords.slice(0, 1), ...byMeaning.slice(0, 1)]);
  }
}
