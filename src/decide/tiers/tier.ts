import type { Allowance } from '../../models/model.ts';
import type { Distribution } from '../answers.ts';
import type { Question } from '../question.ts';
import type { SafeState } from '../state.ts';

export const TIERS = ['rule', 'local', 'decider', 'cheap', 'frontier', 'person'] as const;
export type TierName = (typeof TIERS)[number];

export interface Asking extends Allowance {
  state: SafeState;
  questions: readonly Question[];
}

export interface Reply {
  /** The exact version that answered. Thresholds are fitted for it alone. */
  model: string;
  /** For each question in order: its distribution, or why there is none. */
  answers: (Distribution | string)[];
}

/** Something that answers questions with probabilities. If it throws, they all go up. */
export interface Tier {
  /** Whether its answers may train the local tier. */
  teaches?: boolean | undefined;
  ask(asking: Asking): Promise<Reply>;
}
