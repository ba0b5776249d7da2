import { descriptionOf, labelsOf } from '../decide/answers.ts';
import type { Cascade } from '../decide/cascade.ts';
import { hostedEvidence } from '../decide/fitting/evidence.ts';
import { type ShadowReport, shadowReport } from '../decide/fitting/shadow.ts';
import type { TierStanding } from '../decide/fitting/standing.ts';
import { DEFAULT_MAX_ERROR, type Evidence } from '../decide/fitting/threshold.ts';
import { casesOf, loggedQuestions } from '../decide/log/cases.ts';
import { type History, questionOfId } from '../decide/log/entries.ts';
import { oldestFirst, type Waiting, waitingAmong } from '../decide/log/waiting.ts';
import type { Answer, Question } from '../decide/question.ts';
import { readableState } from '../decide/state.ts';
import { lastPositionOf } from '../store/postgres/decisions.ts';
import type { Store } from '../store/store.ts';
import { currentHistory } from './decision-history.ts';
import { Missing, Refusal } from './errors.ts';

const LISTED = 50;

/** A decision that waits, as a person is shown it. */
export interface Asking extends Pick<Waiting, 'id' | 'time' | 'why'> {
  name: string;
  instructions: string;
  action: string;
  state: string;
  /** A choice's likeliest come first. */
  options: { answer: string; label: string; description: string | null; probability: number | null }[];
}

export interface QuestionReport {
  key: string;
  name: string;
  instructions: string;
  maxError: number;
  /** How often a guess is right. Null for a score. */
  chance: number | null;
  /** Distinct states, by the tier that settled them. */
  settledBy: Record<string, number>;
  tiers: TierStanding[];
  shadow: ShadowReport | null;
}

/** What one reading of a question's log gave. */
interface Digest extends Pick<QuestionReport, 'settledBy' | 'shadow'> {
  waiting: Waiting[];
  hosted: Evidence[];
}

const nameOf = ({ name, instructions }: Question): string => name ?? instructions;

function askingOf({ id, time, why, question, state, probabilities }: Waiting): Asking {
  const isKnown = Object.keys(probabilities).length > 0;
  const options = labelsOf(question).map((answer) => ({
    answer,
    label: question.type === 'noul' ? (answer === 'true' ? 'yes' : 'no') : answer,
    description: descriptionOf(question, answer),
    probability: Object.hasOwn(probabilities, answer) ? (probabilities[answer] as number) : isKnown ? 0 : null,
  }));
  if (question.type === 'noul') options.reverse();
  if (question.type === 'choice') options.sort((a, b) => (b.probability ?? 0) - (a.probability ?? 0));
  const { instructions, action = 'reversible' } = question;
  return { id, time, why, name: nameOf(question), instructions, action, state: readableState(state), options };
}

async function digestOf(history: History, key: string, question: Question): Promise<Digest> {
  const cases = await casesOf(history, key);
  const settledBy: Digest['settledBy'] = {};
  for (const { decision } of cases)
    if (decision) settledBy[decision.settledBy] = (settledBy[decision.settledBy] ?? 0) + 1;
  return {
    settledBy,
    waiting: waitingAmong(question, cases),
    hosted: hostedEvidence(cases),
    shadow: shadowReport(question, cases),
  };
}

/** `review` and `calibrate` for a server. A question's log is read again only once it has grown. */
export class ReviewDesk {
  readonly #store: Store;
  readonly #cascade: Cascade;
  readonly #digests = new Map<string, { position: number; digest: Promise<Digest> }>();

  constructor(store: Store, cascade: Cascade) {
    this.#store = store;
    this.#cascade = cascade;
  }

  /** The oldest few of what waits. */
  async waiting(): Promise<{ total: number; waiting: Asking[] }> {
    const waiting = oldestFirst((await this.#read()).flatMap(({ digest }) => digest.waiting));
    return { total: waiting.length, waiting: waiting.slice(0, LISTED).map(askingOf) };
  }

  async questions(): Promise<QuestionReport[]> {
    return (await this.#read()).map(({ key, question, digest: { settledBy, hosted, shadow } }) => ({
      key,
      name: nameOf(question),
      instructions: question.instructions,
      maxError: question.maxError ?? DEFAULT_MAX_ERROR,
      chance: question.type === 'score' ? null : 1 / labelsOf(question).length,
      settledBy,
      tiers: this.#cascade.standings(question, hosted),
      shadow,
    }));
  }

  async answer(id: string, given: string): Promise<Answer> {
    const digest = await this.#digests.get(questionOfId(id))?.digest;
    const listed = digest?.waiting.find((waiting) => waiting.id === id);
    return this.#cascade.answer(listed ?? id, given).catch((error) => {
      if (error instanceof RangeError) throw new Missing(error.message);
      throw error instanceof TypeError ? new Refusal(error.message) : error;
    });
  }

  /** Says how many questions it refitted. */
  async calibrate(): Promise<number> {
    return (await this.#cascade.calibrate({ history: await currentHistory(this.#store, this.#cascade) })).length;
  }

  async #read(): Promise<{ key: string; question: Question; digest: Digest }[]> {
    const history = await currentHistory(this.#store, this.#cascade);
    const sql = await this.#store.postgres();
    return Promise.all(
      [...(await loggedQuestions(history))].map(async ([key, question]) => {
        const position = await lastPositionOf(sql, key);
        let kept = this.#digests.get(key);
        if (!kept || kept.position < position) {
          kept = { position, digest: digestOf(history, key, question) };
          this.#digests.set(key, kept);
          kept.digest.catch(() => this.#digests.delete(key));
        }
        return { key, question, digest: await kept.digest };
      }),
    );
  }
}
