import pMap from 'p-map';
import type { Cascade } from '../decide/cascade.ts';
import type { Limits } from '../decide/climb.ts';
import type { Score, State } from '../decide/question.ts';

const AT_ONCE = 8;
/** What one level up or down multiplies a score by. */
const FACTOR_PER_LEVEL = 6;

/**
 * How far the models would raise or lower each item's score: 1 for the middle level, and where no tier is sure.
 * `timeoutMs` is for all of them together.
 */
export function factorsByModel(cascade: Cascade, question: Score, states: State[], limits: Limits): Promise<number[]> {
  const middle = (question.criteria.length - 1) / 2;
  const until = performance.now() + (limits.timeoutMs ?? Number.POSITIVE_INFINITY);
  const factorOf = async (state: State): Promise<number> => {
    if (!cascade.hasModels) return 1;
    const { answer } = await cascade.decide(state, question, {
      ...limits,
      unattended: true,
      timeoutMs: until - performance.now(),
    });
    return FACTOR_PER_LEVEL ** ((answer ?? middle) - middle);
  };
  return pMap(states, factorOf, { concurrency: AT_ONCE });
}

/** The start and the end of a long text. */
export const abridged = (text: string, chars: number): string =>
  text.length > chars ? `${text.slice(0, chars / 2)}\n…\n${text.slice(-chars / 2)}`.toWellFormed() : text;
