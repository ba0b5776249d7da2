import { namesIn, partsOf, termsOf } from '../terms.ts';
import type { Clues } from './task.ts';

const DEFINITION =
  /\b(?:def|class|function|func(?: \([^)\n]{1,80}\))?|fn|fun|struct|interface|enum|trait|type|record|module) +(\w+)|^(?:export )?(?:const |let |var )?(\w+) = |^[ \t]{0,8}(?:(?:public|private|protected|static|async) [\w<>[\], ]{0,80}?)(\w+)\(/gm;
const [SATURATION, LENGTH_WEIGHT] = [1.2, 0.75];

/** How much of a task one text holds. */
export interface Tally {
  counts: Map<string, number>;
  length: number;
}

/** Counts a task's terms across a tree, and scores by BM25. It builds no index, so nothing can be stale. */
export class Tallies {
  readonly #clues: Clues;
  readonly #termsByName = new Map<string, string[]>();
  readonly #filesWith = new Map<string, number>();
  readonly #filesDefining = new Map<string, number>();
  #files = 0;
  #length = 0;

  constructor(clues: Clues) {
    this.#clues = clues;
  }

  count(text: string): Tally {
    const [names, counts] = [namesIn(text), new Map<string, number>()];
    for (const name of names) {
      let terms = this.#termsByName.get(name);
      if (!terms) {
        terms = termsOf(name).filter((term) => this.#clues.terms.has(term));
        this.#termsByName.set(name, terms);
      }
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return { counts, length: names.length };
  }

  /** Also tells of the names that the file defines: the task's own, those that its first line spells out, and all as a tally. */
  addFile(text: string): Tally & { defines: Set<string>; spelt: string[][]; outline: Tally } {
    const tally = this.count(text);
    const defined = Array.from(
      text.matchAll(DEFINITION),
      ([, byKeyword, constant, method]) => byKeyword ?? constant ?? method ?? '',
    );
    const defines = new Set(defined.filter((name) => this.#clues.names.has(name)));
    for (const term of tally.counts.keys()) this.#filesWith.set(term, (this.#filesWith.get(term) ?? 0) + 1);
    for (const name of defines) this.#filesDefining.set(name, (this.#filesDefining.get(name) ?? 0) + 1);
    this.#files++;
    this.#length += tally.length;
    const spelt = defined
      .filter((name) => (this.#termsByName.get(name)?.length ?? 0) > 1)
      .map(partsOf)
      .filter((parts) => parts.every((term) => this.#clues.titleTerms.has(term)));
    return { ...tally, defines, spelt, outline: this.count(defined.join(' ')) };
  }

  rarity(term: string): number {
    const files = this.#filesWith.get(term) ?? 0;
    return Math.log(1 + (this.#files - files + 0.5) / (files + 0.5));
  }

  /** From 0 to about 1 for each of the two rarest terms. */
  rarestOf(terms: string[]): number {
    const [first = 0, second = 0] = terms.map((term) => this.rarity(term)).sort((a, b) => b - a);
    return (first + second / 2) / Math.log(2 + this.#files);
  }

  /** A name that many files define points at none of them. */
  shareOfDefinition(name: string): number {
    return (this.#clues.names.get(name) ?? 0) / (this.#filesDefining.get(name) ?? 1);
  }

  score(
    { counts, length }: Tally,
    { only = undefined as Set<string> | undefined, usualLength = this.#length / this.#files } = {},
  ): number {
    const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * length) / (usualLength || 1));
    let sum = 0;
    for (const [term, count] of counts) {
      if (only && !only.has(term)) continue;
      sum += ((1 + Math.log(this.#clues.terms.get(term) ?? 1)) * this.rarity(term) * count) / (count + damping);
    }
    return sum;
  }
}
