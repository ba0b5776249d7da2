import type { Outline } from '../../api/types.ts';

export type Section = Outline['sections'][number];

/** A section's heading has no `n`. */
export interface Row {
  section: number;
  n?: number;
}

/** The last of some rising values that is at most `value`. */
function lastAtMost(values: number[], value: number): number {
  let [low, high] = [0, values.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((values[middle] as number) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Maps between lines and rows: a heading for each section, and the lines of those that are open. */
export class Layout {
  readonly sections: Section[];
  readonly open: ReadonlySet<number>;
  readonly rowCount: number;
  readonly #headings: number[] = [];

  constructor(sections: Section[], open: ReadonlySet<number>) {
    let rows = 0;
    for (const [at, { from, to }] of sections.entries()) {
      this.#headings.push(rows);
      rows += 1 + (open.has(at) ? to - from + 1 : 0);
    }
    this.sections = sections;
    this.open = open;
    this.rowCount = rows;
  }

  rowAt(place: number): Row {
    const section = lastAtMost(this.#headings, place);
    const within = place - this.headingOf(section);
    return within === 0 ? { section } : { section, n: (this.sections[section] as Section).from + within - 1 };
  }

  headingOf(section: number): number {
    return this.#headings[section] as number;
  }

  /** A folded line stands at its section's heading. */
  placeOf(n: number): number {
    const section = sectionOf(this.sections, n);
    return this.headingOf(section) + (this.open.has(section) ? 1 + n - (this.sections[section] as Section).from : 0);
  }
}

export const sectionOf = (sections: Section[], n: number): number =>
  lastAtMost(
    sections.map(({ from }) => from),
    n,
  );
