import { visibleText } from '../../logs/read/terminal.ts';

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
  /** The runner counts only packages or tasks, each of which holds one test or more. */
  isAtLeast?: true;
}

type Kind = 'passed' | 'failed' | 'skipped';

/** `failedFiles` mostly hold failed tests, which are counted already. */
type Summary = Partial<Counts> & { failedFiles?: number };

type Reader = [line: RegExp, read: (match: RegExpExecArray) => Summary];

const WORDS: Record<Kind | 'total', string> = {
  passed: 'passed|passing|pass|succeeded',
  failed: 'failed|failing|fail|failures?|errors?|cancelled',
  skipped: 'skipped|skips?|pending|ignored|todo|excluded|xfailed|incomplete',
  total: 'tests run|tests?|examples?|specs?|runs',
};

/** Reads `3 passed, 1 failed` or `Tests run: 4, Failures: 1`. Where no passes are given, they are what is left of the total. */
function inWords(text: string): Counts {
  const numberLast = /[a-z] ?[:=] *\d+(?:[,.)]|$)/i.test(text);
  const [passed, failed = 0, skipped = 0, total = 0] = Object.values(WORDS).map((words) => {
    const pattern = numberLast ? `\\b(?:${words}) ?[:=] *(\\d+)` : `\\b(\\d+) (?:${words})\\b`;
    const numbers = Array.from(text.matchAll(new RegExp(pattern, 'gi')), ([, number]) => Number(number));
    return numbers.length > 0 ? numbers.reduce((sum, number) => sum + number) : undefined;
  });
  return { passed: passed ?? Math.max(0, total - failed - skipped), failed, skipped };
}

const worded = (line: RegExp): Reader => [line, ({ input }) => inWords(input)];

/** How runners sum up a run. Each takes a trimmed line. */
const READERS: Reader[] = [
  // pytest and Cargo, when they only list the tests
  [
    /^(?:=+ )?(?:no|[\d/]+) tests? collected\b|^\d+ tests?, \d+ benchmarks?$/,
    ({ input }) => ({ failed: inWords(input).failed }),
  ],
  worded(/^(?:=+ )?(?:\d+ \w+(?: \w+)?, )*\d+ \w+(?: \w+)? in [\d.]+ ?s/), // pytest
  worded(/^Tests:? +\d/), // Jest, Vitest, PHPUnit
  [/^(?:Test Suites:|Test Files|Errors) +(\d+) (?:failed|error)/, ([, count]) => ({ failedFiles: Number(count) })],
  worded(/^\d+ (?:tests? )?(?:passing|failing|pending|pass|fail|skip|passed|failed|skipped)(?: \(.*\))?$/), // Mocha, Bun, Playwright
  [/^[#ℹ] (pass|fail|cancelled|skipped|skip|todo) +(\d+)$/, ([, word, count]) => inWords(`${count} ${word}`)], // node:test, TAP
  worded(/^test result: |^Summary \[.*\] +\d+ tests? run|^(?:ok|FAILED) \| \d+ passed/), // Cargo, nextest, Deno
  [
    /^ok\s+\S+\s+(?:\(cached\)|[\d.]+s)(.*)/,
    ([, rest]) => ({ passed: rest?.includes('no tests to run') ? 0 : 1, isAtLeast: true }),
  ], // Go, by package
  [/^(?:FAIL(?:$|\t)|--- FAIL: )/, () => ({ failed: 1 })],
  [/^Ran (\d+) tests? in /, ([, count]) => ({ passed: Number(count) })], // unittest, whose next line corrects this one
  [
    /^(?:OK|FAILED) \(\w[\w ]*=\d.*\)$/,
    ({ input }) => lessThoseNotPassed(inWords(input.replace(/expected failures/, 'skipped'))),
  ],
  worded(/^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+(?:, Skipped: \d+)?$/), // Maven
  worded(/^\d+ (?:doctests?, \d+ )?(?:tests? completed|tests?|examples?|specs?|runs), \d+ /), // Gradle, ExUnit, RSpec, Minitest
  worded(/^OK \(\d+ tests?\b|^Executed \d+ tests?, with|^(?:Passed|Failed)! +- /), // PHPUnit, XCTest, .NET
  [/^> Task \S*:\w*[tT]est$/, () => ({ passed: 1, isAtLeast: true })], // Gradle prints no count for a pass
  [
    /^\d+% tests passed, (\d+) tests? failed out of (\d+)/,
    ([, failed, all]) => ({ failed: Number(failed), passed: Number(all) - Number(failed) }),
  ], // CTest
  [/^\[ +(PASSED|FAILED|SKIPPED) +\] (\d+) tests?/, ([, word, count]) => inWords(`${count} ${word}`)], // GoogleTest
  [
    /^(?:=+ )?no tests ran\b|^No tests? (?:files )?(?:found|to run|were found|executed)|\[no test files\]$|^(?:\[INFO\] )?(?:No tests to run|Tests are skipped)|:test (?:NO-SOURCE|SKIPPED)$/i,
    () => ({}),
  ],
];

const lessThoseNotPassed = ({ failed, skipped }: Counts): Counts => ({ passed: -failed - skipped, failed, skipped });

const MAX_SUMMARY_CHARS = 300;
/** What a build tool or a crash prints. It matters only when the exit status can't be trusted. */
const TROUBLE =
  /^(?:npm (?:ERR!|error)|make(?:\[\d+\])?: \*\*\*|error(?:\[\w+\])?:|ERROR:|FAIL(?:ED|URE)?\b|not ok \d|panic:|Segmentation fault|Killed$|!{3,} |(?:\[\w+\] )?BUILD FAIL|ELIFECYCLE|Jest: .* threshold)|: (?:command )?not found$|\berror TS\d/;

export const linesOf = (output: string): string[] => output.split('\n').map((line) => visibleText(line).trim());
export const troubleIn = (lines: string[]): string | undefined => lines.find((line) => TROUBLE.test(line));

/** Go sums up packages, and calls one `ok` even if it skipped every test. Verbose output tells more. */
function goVerbose(lines: string[]): Counts | undefined {
  const count = (word: string): number => lines.filter((line) => line.startsWith(`--- ${word}: `)).length;
  const counts = { passed: count('PASS'), failed: count('FAIL'), skipped: count('SKIP') };
  return counts.passed + counts.failed + counts.skipped > 0 ? counts : undefined;
}

/** What the runners in an output report. Nothing, if none that is known summed up. */
export function countsIn(lines: string[]): Counts | undefined {
  const found = lines.flatMap((line) => {
    for (const [pattern, read] of line.length > MAX_SUMMARY_CHARS ? [] : READERS) {
      const match = pattern.exec(line);
      if (match) return [read(match)];
    }
    return [];
  });
  if (found.length === 0) return undefined;
  const total = (kind: Kind | 'failedFiles'): number =>
    Math.max(
      0,
      found.reduce((sum, counts) => sum + (counts[kind] ?? 0), 0),
    );
  const counts = {
    passed: total('passed'),
    failed: total('failed') || total('failedFiles'),
    skipped: total('skipped'),
  };
  const go = goVerbose(lines);
  if (go) return { ...go, failed: go.failed || counts.failed };
  return found.some(({ isAtLeast }) => isAtLeast) ? { ...counts, isAtLeast: true } : counts;
}
