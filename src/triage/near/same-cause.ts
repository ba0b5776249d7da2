import type { Cascade } from '../../decide/cascade.ts';
import { noul } from '../../decide/question.ts';
import { clip } from '../../logs/line.ts';
import { type Worded, wordsOnlyIn } from './wording.ts';

const SHOWN_CHARS = 600;
const SHOWN_WORDS = 20;

export type Pair = [known: Worded, latest: Worded];

/** A wrong yes hides an incident, so the stakes are high. Rewording it would lose all that was learnt. */
export const SAME_CAUSE = noul(
  'Do the CI failures `known` and `latest` have one cause, so that one fix would end both?',
  {
    name: 'same cause',
    criteria: {
      true: 'One fault shows in both, in whatever words',
      false: 'Each needs a fix of its own, however alike they read',
    },
    minConfidence: 0.9,
    maxError: 0.02,
  },
);

/** The words that differ are spelled out, since an embedding of two whole texts hardly notices them. */
export function pairState(known: Worded, latest: Worded): object {
  const only = (a: Worded, b: Worded): string => wordsOnlyIn(a, b).slice(0, SHOWN_WORDS).join(' ');
  return {
    differences: `${only(known, latest)} | ${only(latest, known)}`,
    known: clip(known.text, SHOWN_CHARS),
    latest: clip(latest.text, SHOWN_CHARS),
  };
}

/** Gives the local tier a merge or a split, as pairs of symptoms. */
export function teachSameCause(cascade: Cascade, pairs: Pair[], answer: boolean): void {
  const examples = pairs
    .filter(([known, latest]) => known.text !== latest.text)
    .map((pair) => ({ state: pairState(...pair), answer }));
  if (examples.length > 0) cascade.addExamples(SAME_CAUSE, examples, 'correction');
}
