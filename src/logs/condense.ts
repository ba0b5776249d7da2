import { ANALYSED_LINE_CHARS, type Line } from './line.ts';
import { mask } from './mask.ts';
import { signalOf } from './structure/signals.ts';

/** A log up to this long is analysed whole. */
const WHOLE_LINES = 150_000;
const TAIL_LINES = 20_000;
const MAX_KEPT_LINES = 100_000;
const LINES_BEFORE = 3;
const LINES_AFTER = 60;

/**
 * Gathers a job's lines for analysis in bounded memory.
 * Of a huge log it keeps the end, the steps, and the first sight of each error with the lines around it.
 */
export class Condenser {
  readonly #kept: Line[] = [];
  readonly #seen = new Set<string>();
  #recent: Line[] = [];
  #keepUntil = 0;

  add(line: Line): void {
    const isLong = line.text.length > ANALYSED_LINE_CHARS;
    // A slice would keep the whole line alive.
    this.#recent.push(isLong ? structuredClone({ ...line, text: line.text.slice(0, ANALYSED_LINE_CHARS) }) : line);
    if (this.#recent.length >= WHOLE_LINES) this.#thin();
  }

  lines(): Line[] {
    return this.#kept.length > 0 ? this.#kept.concat(this.#recent) : this.#recent;
  }

  #thin(): void {
    const older = this.#recent.slice(0, -TAIL_LINES);
    this.#recent = this.#recent.slice(-TAIL_LINES);
    let next = 0;
    for (const [index, line] of older.entries()) {
      if (this.#isNews(line)) this.#keepUntil = line.n + (this.#kept.length < MAX_KEPT_LINES ? LINES_AFTER : 0);
      if (line.n > this.#keepUntil) continue;
      for (const kept of older.slice(Math.max(next, index - LINES_BEFORE), index + 1))
        this.#kept.push(structuredClone(kept));
      next = index + 1;
    }
  }

  #isNews(line: Line): boolean {
    if (this.#kept.length >= 2 * MAX_KEPT_LINES) return false;
    if (line.kind === 'command' || line.kind === 'exit') return true;
    const signal = signalOf(line);
    if (signal !== 'test' && signal !== 'error') return false;
    const masked = mask(line.text);
    if (this.#seen.has(masked)) return false;
    this.#seen.add(structuredClone(masked));
    return true;
  }
}
