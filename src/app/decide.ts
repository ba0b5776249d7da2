import { parseAnswer } from '../decide/answers.ts';
import type { Cascade } from '../decide/cascade.ts';
import type { Calibration } from '../decide/fitting/calibrate.ts';
import type { Fitting } from '../decide/fitting/fitter.ts';
import type { Decision } from '../decide/log/entries.ts';
import type { Answer, Question, State } from '../decide/question.ts';
import { safeState } from '../decide/state.ts';
import { type Bytes, splitLines } from '../logs/read/decode.ts';
import { Problem, problemWith } from '../sources/problem.ts';
import { withKnownNames } from './json-file.ts';

/** Rows that are decided at once. */
const IN_FLIGHT = 8;
const EXAMPLES_PER_WRITE = 500;

export interface Rows {
  question: Question;
  /** JSON lines. */
  input: Bytes;
  onProblem(problem: Problem): void;
}

interface Row {
  row: number;
  state: State;
  answer: Answer;
  usd: number | undefined;
}

function parseRow(line: string, question: Question, needsAnswer: boolean): Omit<Row, 'row'> {
  const { state, answer, usd } = withKnownNames(JSON.parse(line), ['state', 'answer', 'usd']) as Partial<Row>;
  safeState(state as State);
  if (usd !== undefined && !(typeof usd === 'number' && usd >= 0))
    throw new TypeError('"usd" must be a number, 0 or more');
  return { state: state as State, answer: needsAnswer ? parseAnswer(question, answer) : '', usd };
}

async function* goodRows({ question, input, onProblem }: Rows, needsAnswer: boolean): AsyncGenerator<Row> {
  let row = 0;
  const parsed = (line: string): Row[] => {
    row++;
    try {
      return line.trim() ? [{ row, ...parseRow(line.trim(), question, needsAnswer) }] : [];
    } catch (error) {
      onProblem(
        new Problem('stdin', error instanceof SyntaxError ? 'not a line of JSON' : (error as Error).message, row),
      );
      return [];
    }
  };
  try {
    for await (const lines of splitLines(input)) yield* lines.flatMap(parsed);
  } catch (error) {
    onProblem(problemWith('stdin', error));
  }
}

export interface DecideRequest extends Rows {
  shadow?: boolean | undefined;
  timeoutMs?: number | undefined;
  /** Hears of decisions in the order of the rows, each as soon as it can. */
  onDecision(decision: Decision, row: number): Promise<void>;
}

export async function decideRows(cascade: Cascade, request: DecideRequest): Promise<void> {
  const { question, shadow = false, timeoutMs, onDecision } = request;
  const reported: Promise<void>[] = [];
  for await (const { row, state, answer, usd } of goodRows(request, shadow)) {
    const deciding = shadow
      ? cascade.compare(state, question, { answer, usd }, { timeoutMs })
      : cascade.decide(state, question, { timeoutMs });
    const report = Promise.all([deciding, reported.at(-1)]).then(([decision]) => onDecision(decision, row));
    // Its failure is thrown when its turn comes to be awaited.
    report.catch(() => undefined);
    if (reported.push(report) >= IN_FLIGHT) await reported.shift();
  }
  await Promise.all(reported);
  await cascade.idle();
}

export async function teachRows(cascade: Cascade, rows: Rows, fitting: Fitting): Promise<Calibration> {
  const examples: Row[] = [];
  for await (const row of goodRows(rows, true)) {
    if (examples.push(row) >= EXAMPLES_PER_WRITE) cascade.addExamples(rows.question, examples.splice(0));
  }
  return cascade.teach(rows.question, examples, fitting);
}
