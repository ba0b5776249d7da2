import { ANY, isTelling, isTellingKey, messageIn, VALUE, WITH, withAnyAt, wordsOf } from './shape.ts';

/** How many different words must have stood in one place before any word may. */
const VARIED = { name: 2, afterPreposition: 3, usually: 5, withLittleAround: 12, afterTellingKey: 30 };
/** The same, where several places vary at once and no two messages differ in just one. */
const VARIED_TOGETHER = 12;
const MAX_NAMES = 5000;

const BEFORE_NAME =
  /(?:^|[._-])(?:user|username|name|id|account|customer|tenant|owner|member|host|hostname|node|device|sensor|merchant|city|country|region|by)$/i;
const PREPOSITION = /^(?:for|from|to|as|on|in|at|of)$/;
const HTTP_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD)$/;
const VERB = /[a-z]{2}(?:ed|ing)$/;

interface Kind {
  text: string;
  words: string[];
  /** The wider kind that it has become part of. */
  into?: Kind;
}

const keyWithout = (words: string[], positions: number[]): string =>
  words.map((word, at) => (positions.includes(at) ? '' : word)).join('\n');

const fixedWords = (words: string[]): number => words.filter((word) => word !== ANY && word !== VALUE).length;

function file<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!groups.get(key)?.push(item)) groups.set(key, [item]);
}

/** Whether two kinds read the same but for one word, which says nothing of how things went. */
export function differInAName(a: string, b: string): boolean {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  const differing = ours.flatMap((word, at) => (word === theirs[at] ? [] : [word, theirs[at] ?? '']));
  return (
    ours.length === theirs.length &&
    differing.length === 2 &&
    (fixedWords(ours) > 3 || differing.every((word) => HTTP_METHOD.test(word))) &&
    a.slice(messageIn(a).length) === b.slice(messageIn(b).length) &&
    !differing.some((word) => isTelling(word) || VERB.test(word))
  );
}

/** Sorts the shapes of one stream into kinds, by learning where in them the names stand. */
export class Kinds {
  /** Words that have stood where any word may. They give away the place of a name in a kind that is rare. */
  readonly names: Set<string>;
  readonly #byShape = new Map<string, Kind>();
  /** Kinds that are part of no other, by their words. */
  readonly #widest = new Map<string, Kind>();

  constructor(names: string[] = []) {
    this.names = new Set(names);
  }

  learn(shapes: Iterable<string>): this {
    const before = this.#byShape.size;
    for (const shape of shapes)
      for (const part of shape.split(WITH)) if (!this.#byShape.has(part)) this.#byShape.set(part, this.#kindFor(part));
    if (this.#byShape.size === before) return this;
    do this.#absorb();
    while (this.#widenOnePlace() || this.#widenSeveralPlaces());
    return this;
  }

  /** The kind of a shape that has been learnt. */
  of(shape: string): string {
    if (shape.includes(WITH))
      return shape
        .split(WITH)
        .map((part) => this.of(part))
        .join(WITH);
    let kind = this.#byShape.get(shape) as Kind;
    while (kind.into) kind = kind.into;
    return kind.text;
  }

  #kindFor(text: string): Kind {
    const words = wordsOf(text);
    const kind = this.#widest.get(words.join('\n')) ?? { text, words };
    this.#widest.set(words.join('\n'), kind);
    return kind;
  }

  #merge(kind: Kind, into: Kind, { areNames }: { areNames: boolean }): void {
    if (kind === into) return;
    kind.into = into;
    this.#widest.delete(kind.words.join('\n'));
    for (const [at, word] of areNames ? kind.words.entries() : [])
      if (word !== into.words[at] && word !== VALUE && this.names.size < MAX_NAMES) this.names.add(word);
  }

  #widen(kinds: Kind[], positions: number[]): void {
    const wider = this.#kindFor(withAnyAt((kinds[0] as Kind).text, positions));
    for (const kind of kinds) this.#merge(kind, wider, { areNames: kinds.length >= VARIED.usually });
  }

  /** Puts each kind under a wider one that covers it. */
  #absorb(): void {
    const places = new Map<number, Map<string, number[]>>();
    for (const { words } of this.#widest.values()) {
      const open = words.flatMap((word, at) => (word === ANY ? [at] : []));
      if (open.length > 0) places.set(words.length, (places.get(words.length) ?? new Map()).set(open.join(), open));
    }
    for (const kind of this.#widest.values()) {
      for (const open of places.get(kind.words.length)?.values() ?? []) {
        const wider = this.#widest.get(kind.words.map((word, at) => (open.includes(at) ? ANY : word)).join('\n'));
        if (!wider || wider === kind || open.some((at) => isTelling(kind.words[at] as string))) continue;
        this.#merge(kind, wider, { areNames: true });
        break;
      }
    }
  }

  #variedEnough(kinds: Kind[], at: number): boolean {
    const { words } = kinds[0] as Kind;
    const values = kinds.map((kind) => kind.words[at] as string);
    const around = fixedWords(words.toSpliced(at, 1));
    const before = words[at - 1] ?? '';
    const most = (test: (word: string) => boolean): boolean => values.filter(test).length * 2 > values.length;
    if (around === 0) return false;
    if (before === VALUE && values.length === 2 && values.some((word) => values.includes(`${word}s`))) return true;
    if (isTellingKey(before) || most((word) => VERB.test(word))) return values.length >= VARIED.afterTellingKey;
    const isInProse = at > 0 && words.some((word) => /^\p{Ll}+$/u.test(word));
    const isName =
      BEFORE_NAME.test(before) ||
      values.some((word) => this.names.has(word)) ||
      most((word) => word === VALUE || /^["']|\w\.\w/.test(word) || (isInProse && /\p{Lu}/u.test(word)));
    if (around === 1) return values.length >= (isName ? VARIED.usually : VARIED.withLittleAround);
    if (isName) return values.length >= VARIED.name;
    return values.length >= (PREPOSITION.test(before) ? VARIED.afterPreposition : VARIED.usually);
  }

  #widenOnePlace(): boolean {
    const groups = new Map<string, { kind: Kind; at: number }[]>();
    for (const kind of this.#widest.values()) {
      for (const [at, word] of kind.words.entries())
        if (word !== ANY && !isTelling(word)) file(groups, keyWithout(kind.words, [at]), { kind, at });
    }
    let hasWidened = false;
    // The most varied places go first, so that their names are known when the rare kinds are looked at.
    for (const group of [...groups.values()].filter(({ length }) => length > 1).sort((a, b) => b.length - a.length)) {
      const kinds = group.map(({ kind }) => kind).filter((kind) => !kind.into);
      const at = group[0]?.at as number;
      if (kinds.length < 2 || !this.#variedEnough(kinds, at)) continue;
      this.#widen(kinds, [at]);
      hasWidened = true;
    }
    return hasWidened;
  }

  /** A place varies if its word is a known name, or far rarer there than the words around it are in theirs. */
  #widenSeveralPlaces(): boolean {
    const sharing = new Map<string, number>();
    const placesOf = ({ words }: Kind): string[] => words.map((word, at) => `${words.length} ${at} ${word}`);
    for (const kind of this.#widest.values())
      for (const place of placesOf(kind)) sharing.set(place, (sharing.get(place) ?? 0) + 1);
    const groups = new Map<string, { kind: Kind; open: number[]; least: number }[]>();
    for (const kind of this.#widest.values()) {
      const { words } = kind;
      const counts = placesOf(kind).map((place) => sharing.get(place) as number);
      const middle = counts.toSorted((a, b) => b - a)[Math.floor((words.length - 1) / 2)] ?? 0;
      const isNamed = (word: string, at: number): boolean =>
        word === ANY || this.names.has(word) || BEFORE_NAME.test(words[at - 1] ?? '');
      for (const [least, varies] of [
        [VARIED_TOGETHER, (_: string, at: number) => (counts[at] as number) * VARIED.usually <= middle],
        [VARIED.name, isNamed],
      ] as const) {
        const open = words.flatMap((word, at) => (varies(word, at) && !isTelling(word) ? [at] : []));
        if (open.length > 1 && fixedWords(words.filter((_, at) => !open.includes(at))) >= Math.max(2, open.length))
          file(groups, `${least} ${keyWithout(words, open)}`, { kind, open, least });
      }
    }
    let hasWidened = false;
    for (const group of groups.values()) {
      const { open, least } = group[0] as (typeof group)[0];
      const kinds = group.map(({ kind }) => kind).filter((kind) => !kind.into);
      const varied = open.filter((at) => new Set(kinds.map(({ words }) => words[at])).size >= least);
      if (varied.length === 0 || (least > VARIED.name && varied.length < open.length)) continue;
      const before = this.#widest.size;
      this.#widen(kinds, varied);
      hasWidened ||= this.#widest.size < before;
    }
    return hasWidened;
  }
}
