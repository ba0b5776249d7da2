import { digest } from './question.ts';

export const DEFAULT_AUDIT_SHARE = 0.02;
/** A threshold proven on few trials is a strict one. Until the local tier has this many, more of its answers are checked. */
const AMPLE_TRIALS = 1500;
const LEARNING_FACTOR = 12;

/** A number from 0 to 1 that is random across cases and fixed for each, so that asking again can't dodge a check. */
export const drawOf = (id: string): number => Number.parseInt(digest(id, 8), 16) / 2 ** 32;

/** `localTrials` is given only where a model that teaches could add to them. */
export function isSampled(id: string, share: number, localTrials = Number.POSITIVE_INFINITY): boolean {
  return drawOf(id) < share * (localTrials < AMPLE_TRIALS ? LEARNING_FACTOR : 1);
}
