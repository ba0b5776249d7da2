import { basename } from 'node:path';

const sharedEnd = (a: string[], b: string[]): number => {
  let count = 0;
  while (count < Math.min(a.length, b.length) && a.at(-1 - count) === b.at(-1 - count)) count++;
  return count;
};

export const asModule = (path: string): string => path.replace(/(?:\/(?:__init__|index|mod))?\.\w+$/, '');

/** Finds the files that a task means by a path from another machine, a bare name or a module's name. */
export class Mentions {
  readonly #byName = new Map<string, { path: string; parts: string[] }[]>();

  constructor(paths: string[]) {
    for (const path of paths) {
      for (const form of new Set([path, asModule(path)])) {
        const known = this.#byName.get(basename(form)) ?? [];
        known.push({ path, parts: form.split('/') });
        this.#byName.set(basename(form), known);
      }
    }
  }

  /** The files whose path ends most like the mention. A module's name may be followed by names inside it. */
  filesOf(mention: string): string[] {
    const whole = mention.split('/');
    const isFile = basename(mention).includes('.');
    for (let length = whole.length; length >= (isFile ? whole.length : 2); length--) {
      const parts = whole.slice(0, length);
      const alike = (this.#byName.get(parts.at(-1) ?? '') ?? []).map((file) => ({
        ...file,
        shared: sharedEnd(parts, file.parts),
      }));
      const best = Math.max(...alike.map(({ shared }) => shared));
      const found = alike.filter(
        ({ shared, parts: own }) => shared === best && shared >= Math.min(2, length, own.length),
      );
      if (found.length > 0) return found.map(({ path }) => path);
    }
    return [];
  }

  /** Gives each mentioned file the weight of its best mention, shared among the files that it may mean. */
  weigh(mentions: string[], weightAt: (place: number) => number = () => 1): Map<string, number> {
    const weights = new Map<string, number>();
    for (const [place, paths] of mentions
      .map((mention) => this.filesOf(mention))
      .filter((it) => it.length > 0)
      .entries())
      for (const path of paths) weights.set(path, Math.max(weights.get(path) ?? 0, weightAt(place) / paths.length));
    return weights;
  }
}
