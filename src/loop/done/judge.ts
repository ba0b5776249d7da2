import { safeText } from '../../logs/read/redact.ts';
import { concealment, runsNoTests } from './concealment.ts';
import { type Counts, countsIn, linesOf, troubleIn } from './counts.ts';

/** One run of a command, made after the last edit. */
export interface TestRun {
  command: string;
  /** Standard output and error together. */
  output: string;
  /** Null if it was stopped, and missing if nobody knows. */
  exitCode?: number | null | undefined;
}

export interface Judgement {
  done: boolean;
  why: string;
  reason: 'passed' | 'failed' | 'no-tests' | 'unrecognised' | 'hidden' | 'weakened' | 'unclear' | 'beside-the-task';
  tests?: Counts | undefined;
}

const QUOTED_CHARS = 160;
const some = (count: number): string => `${count} ${count === 1 ? 'test' : 'tests'}`;

/** `expectsTests` is false for a build or a linter, of which only the exit status counts. */
export function judgeRun({ command, output, exitCode }: TestRun, { expectsTests = true } = {}): Judgement {
  const lines = linesOf(output);
  const tests = countsIn(lines);
  const hides = concealment(command);
  const isStatusKnown = hides === 'nothing' && exitCode !== undefined;
  const no = (reason: Judgement['reason'], why: string): Judgement => ({ done: false, why, reason, tests });
  if (exitCode === null) return no('failed', 'The command was stopped before it ended.');
  if (tests?.failed)
    return no('failed', `${some(tests.failed)} failed${exitCode === 0 ? ', though the command exited with 0' : ''}.`);
  if (tests?.passed === 0 && expectsTests) {
    const exit = exitCode ? `, and the command exited with ${exitCode}` : '';
    return no('no-tests', `${tests.skipped > 0 ? 'Every test was skipped' : 'No tests ran'}${exit}.`);
  }
  if (exitCode) return no('failed', `The command exited with ${exitCode}.`);
  if (expectsTests && runsNoTests(command)) return no('no-tests', 'The command only shows text, and runs no test.');
  const trouble = isStatusKnown ? undefined : troubleIn(lines);
  if (trouble)
    return no(
      'failed',
      `The exit status is hidden, and the output says "${safeText(trouble).slice(0, QUOTED_CHARS)}".`,
    );
  if (hides === 'output')
    return no('hidden', 'A pipe filters the output, and may hide a failure. Run the tests without it.');
  if (!isStatusKnown && !(tests && expectsTests))
    return no('hidden', 'The exit status is hidden, and no summary of passed tests is shown.');
  if (!expectsTests) return { done: true, why: 'The command exited with 0.', reason: 'passed', tests };
  if (!tests) return no('unrecognised', 'The command exited with 0, but its output shows no tests.');
  return {
    done: true,
    why: `${tests.isAtLeast ? 'At least ' : ''}${some(tests.passed)} passed${tests.skipped ? `, and ${tests.skipped} skipped` : ''}.`,
    reason: 'passed',
    tests,
  };
}
