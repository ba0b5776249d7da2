import pMap from 'p-map';
import { parseAnswer } from '../../decide/answers.ts';
import type { Cascade } from '../../decide/cascade.ts';
import type { WatchOptions } from '../../triage/events/watch.ts';
import { Refusal } from '../errors.ts';
import { readQuestion } from '../question-file.ts';
import type { StreamSetup } from './setup.ts';

const SCREENED_AT_ONCE = 8;
const LIMITS = { role: 'events' };
/** Stands for the answer where no tier was sure. */
export const UNSETTLED = 'unsettled';

/** A stream's own question, as it is put to the cascade. */
export interface Asking extends WatchOptions {
  /** The answer for each of these events, where the stream is screened. */
  screen?: ((wordings: string[]) => Promise<string[]>) | undefined;
}

export async function askingOf(
  { question: path, raise }: StreamSetup,
  cascade: Cascade,
  onNotice: (message: string) => void,
): Promise<Asking> {
  if (!path) return { raised: new Map() };
  const question = await readQuestion(path, onNotice);
  const name = question.name ?? question.instructions;
  if (!raise) {
    const ask = async (wording: string): Promise<string> => {
      const { id, answer, settledBy } = await cascade.decide(wording, question, LIMITS);
      const outcome =
        answer === null
          ? `No tier was sure, so it went to "culprit review" as ${id}.`
          : `${answer}, says the ${settledBy} tier.`;
      return `${question.instructions} ${outcome}`;
    };
    return { raised: new Map(), ask };
  }
  const answerOf = (given: string | boolean): string => {
    try {
      return String(parseAnswer(question, given));
    } catch (error) {
      throw new Refusal(`"raise" must list answers to ${path}: ${(error as Error).message}`);
    }
  };
  const decide = async (wording: string): Promise<string> => {
    const { answer } = await cascade.decide(wording, question, LIMITS);
    return String((typeof answer === 'number' ? Math.round(answer) : answer) ?? UNSETTLED);
  };
  return {
    raised: new Map(raise.map(answerOf).map((answer) => [answer, `Screened as ${answer}: ${name}`])),
    screen: (wordings) => pMap(wordings, decide, { concurrency: SCREENED_AT_ONCE }),
  };
}
