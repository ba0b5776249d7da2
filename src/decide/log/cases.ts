import type { Question, State } from '../question.ts';
import type { DecisionEntry, History, LabelEntry } from './entries.ts';

/** Older cases than these say little about today's traffic, and would make memory grow with the log. */
const MAX_CASES = 50_000;

/** All that is known of one question about one state. A state that came many times is one case. */
export interface Case {
  id: string;
  state: State | undefined;
  /** The latest in which a tier was asked. */
  decision?: DecisionEntry;
  label?: LabelEntry;
  /** A person has yet to answer its latest decision. */
  isWaiting: boolean;
}

/** Each question by its key, with the stakes that it was last asked with. */
export async function loggedQuestions(history: History): Promise<Map<string, Question>> {
  const questions = new Map<string, Question>();
  for await (const entries of history.read(['question'])) {
    for (const { question, definition } of entries) questions.set(question, definition);
  }
  return questions;
}

function add(known: Case, entry: DecisionEntry | LabelEntry): void {
  known.state = entry.state ?? known.state;
  if (entry.kind === 'label') {
    known.label = entry;
    known.isWaiting = false;
    return;
  }
  if (!entry.shadow && !entry.unattended) known.isWaiting = entry.answer === null;
  if (!known.decision || known.isWaiting || entry.shadow || entry.attempts.some(({ model }) => model))
    known.decision = entry;
}

/** A question's cases, in the order of their latest news. */
export async function casesOf(history: History, question: string): Promise<Case[]> {
  const cases = new Map<string, Case>();
  for await (const entries of history.read(['decision', 'label'], question)) {
    for (const entry of entries) {
      const known = cases.get(entry.id) ?? { id: entry.id, state: undefined, isWaiting: false };
      add(known, entry);
      cases.delete(entry.id);
      cases.set(entry.id, known);
    }
    for (const [id, { label, isWaiting }] of cases) {
      if (cases.size <= MAX_CASES) break;
      if (!label && !isWaiting) cases.delete(id);
    }
  }
  return [...cases.values()];
}
