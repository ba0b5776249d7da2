import type { TierName } from '../../decide/tiers/tier.ts';
import type { Job } from '../../store/job.ts';
import type { Original } from '../../store/postgres/symptom-search.ts';
import { DAY_MS } from '../history.ts';
import { LIKENESSES, type Likeness } from './likeness.ts';

/** Shared code breaks in spells. The same error in another test, long after, is as likely a fault of its own. */
const SPELL_MS = 7 * DAY_MS;

export interface NearMatch {
  original: Original;
  by: TierName;
  why: string;
}

/** Originals by their keys of likeness. */
export class Alike {
  readonly #byKey = new Map<string, Original[]>();

  add(key: string, original: Original): void {
    const under = `${original.repo}\n${key}`;
    this.#byKey.set(under, this.#byKey.get(under) ?? []);
    this.#byKey.get(under)?.push(original);
  }

  match({ repo, time }: Job, keys: [Likeness, string][]): NearMatch | undefined {
    for (const [likeness, key] of keys) {
      const found = (this.#byKey.get(`${repo}\n${key}`) ?? []).filter(
        ({ lastTime }) => likeness !== 'origin' || Math.abs(time - lastTime) <= SPELL_MS,
      );
      const [original] = found.sort((a, b) => b.lastTime - a.lastTime);
      // A person has split what is alike in this way, so here the difference matters.
      if (found.some(({ wasSplit }) => wasSplit) && found.some(({ issue }) => issue !== original?.issue))
        return undefined;
      if (original) return { original, by: 'rule', why: LIKENESSES[likeness] };
    }
    return undefined;
  }
}
