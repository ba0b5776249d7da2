import type { Answer, Question, State } from '../question.ts';
import { type Case, casesOf, loggedQuestions } from './cases.ts';
import type { History } from './entries.ts';

/** A decision that needs a person. */
export interface Waiting {
  id: string;
  time: string;
  question: Question;
  state: State;
  suggestion: Answer | null;
  confidence: number;
  probabilities: Record<string, number>;
  why: string;
}

/** A confident answer that was drawn to be checked, and that no higher model could check. */
function isUnchecked({ decision, label }: Case): boolean {
  if (!decision?.sampled || decision.shadow || label || ['rule', 'person'].includes(decision.settledBy)) return false;
  return decision.attempts.filter(({ accepted }) => accepted).length === 1;
}

/** Those of one question's cases that wait. With `checks`, the random sample of settled answers instead. */
export function waitingAmong(question: Question, cases: readonly Case[], checks = false): Waiting[] {
  return cases.flatMap((known) => {
    if (!known.decision || !(checks ? isUnchecked(known) : known.isWaiting)) return [];
    const { id, time, state, answer, suggestion, confidence, probabilities = {}, why, settledBy } = known.decision;
    const reason = why ?? `a random check of the ${settledBy} tier`;
    return {
      id,
      time,
      question,
      state,
      suggestion: answer ?? suggestion ?? null,
      confidence,
      probabilities,
      why: reason,
    };
  });
}

export const oldestFirst = (waiting: Waiting[]): Waiting[] =>
  waiting.toSorted((a, b) => Date.parse(a.time) - Date.parse(b.time));

/** What waits for a person, of all questions. */
export async function waitingIn(history: History, { checks = false } = {}): Promise<Waiting[]> {
  const waiting: Waiting[][] = [];
  for (const [key, question] of await loggedQuestions(history))
    waiting.push(waitingAmong(question, await casesOf(history, key), checks));
  return oldestFirst(waiting.flat());
}
