import { mask } from './mask.ts';

const OUTLINE_CHARS = 300;
/** Lines with one outline that are kept for comparison. More than this are a counter or a listing. */
const MAX_PER_OUTLINE = 64;
/** Bounds memory on a huge log. A line that is left out can only make a job look new. */
const MAX_LINES = 200_000;

/**
 * A hash of the words that masking can't change: those made of letters alone, outside paths.
 * It is far cheaper than a mask, so only lines that share it are ever masked.
 */
export function outlineOf(text: string): number {
  let outline = 0;
  let word = 0;
  let plain = true;
  const end = Math.min(text.length, OUTLINE_CHARS);
  for (let i = 0; i <= end; i++) {
    const code = i < text.length ? text.charCodeAt(i) : 32;
    if (code <= 32) {
      if (plain && word !== 0) outline = (Math.imul(outline, 1_000_003) + word) | 0;
      word = 0;
      plain = true;
    } else if ((code >= 47 && code <= 57) || code === 92) plain = false;
    else word = (Math.imul(word, 31) + code) | 0;
  }
  return outline;
}

/** The lines of one passing job. */
export class PassingLines {
  readonly #raw = new Map<number, string[]>();
  readonly #masked = new Map<number, Set<string>>();
  #count = 0;

  add(text: string): void {
    if (!text || this.#count >= MAX_LINES) return;
    const outline = outlineOf(text);
    const similar = this.#raw.get(outline);
    if (similar && (similar.length >= MAX_PER_OUTLINE || similar.includes(text))) return;
    if (similar) similar.push(text);
    else this.#raw.set(outline, [text]);
    this.#count++;
  }

  has(text: string): boolean {
    const outline = outlineOf(text);
    const similar = this.#raw.get(outline);
    if (!similar) return false;
    if (similar.includes(text)) return true;
    const masked = this.#masked.get(outline) ?? new Set(similar.map(mask));
    this.#masked.set(outline, masked);
    return masked.has(mask(text));
  }
}

/** What the same job prints when it passes. */
export type Baseline = readonly PassingLines[];

export function alsoPasses(baseline: Baseline, text: string): boolean {
  return baseline.some((lines) => lines.has(text));
}
