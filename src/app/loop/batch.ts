import { type Bytes, splitLines } from '../../logs/read/decode.ts';
import type { Check } from '../../loop/check/check.ts';
import type { Loop } from '../../loop/loop.ts';
import { Problem, problemWith } from '../../sources/problem.ts';
import { withKnownNames } from '../json-file.ts';

export type CheckRow = Pick<Check, 'verdict' | 'effects' | 'settledBy' | 'why'>;

export const rowOf = ({ verdict, effects, settledBy, why }: Check): CheckRow => ({ verdict, effects, settledBy, why });

function commandIn(line: string): string | undefined {
  try {
    const { command } = withKnownNames(JSON.parse(line), ['command']);
    return typeof command === 'string' ? command : undefined;
  } catch {
    return undefined;
  }
}

/** A bad line gets `ask` too, so that answers stay in step with the lines and an error is never read as leave. */
export async function* checkLines(
  loop: Loop,
  input: Bytes,
  onProblem: (problem: Problem) => void,
): AsyncGenerator<CheckRow> {
  let row = 0;
  try {
    for await (const lines of splitLines(input)) {
      for (const line of lines.map((each) => each.trim())) {
        row++;
        if (!line) continue;
        const command = commandIn(line);
        if (command !== undefined) yield rowOf(await loop.check(command));
        else {
          onProblem(new Problem('stdin', 'not a line of JSON with a "command" as text', row));
          yield { verdict: 'ask', effects: [], settledBy: 'person', why: 'The line holds no command.' };
        }
      }
    }
  } catch (error) {
    onProblem(problemWith('stdin', error));
  }
}
