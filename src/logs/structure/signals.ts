import { ANALYSED_LINE_CHARS, type Line } from '../line.ts';
import { anyOf } from '../patterns.ts';
import { type Bare, bare } from './bare.ts';
import { isFrame } from './frames.ts';
import { isBoilerplate, isOutcome } from './generic.ts';
import { failedTest } from './test-formats.ts';

/**
 * What a line says, from most to least telling:
 * - `test`: a failed test
 * - `error`: an error in a form that tools reserve for errors
 * - `logged`: an error from an application's logger, which passing tests provoke all the time
 * - `hint`: wording that suggests trouble, or a diff
 * - `warning`
 * - `outcome`: that something failed, but not why
 */
export type Signal = 'test' | 'error' | 'logged' | 'hint' | 'warning' | 'outcome';

/** Most lines match none of this, and are spared every other pattern. */
const WORTH_A_LOOK =
  /err|fail|fatal|exception|panic|warn|not |n't|cannot|unable|no such|missing|denied|refus|invalid|illegal|unexpected|expected|undefined|unknown|unused|time(?:d )?out|kill|abort|fault|exceed|conflict|reject|must|should|require|exit|traceback|diff|went wrong|^go: \S[^\s@]*@|reformatted|\| +\d+ [+-]|would |mismatch|violat|vulnerab|crash|no (?:space|match|rule|output|\w+ (?:found|named))|out of|too |[●✕×✖✗✘❌]|:\d+[:,]|^\s*(?:\d+\) |_+ |---- |E: )|#test_|cve-|ghsa-|rustsec-/i;

const DIAGNOSTIC = anyOf([
  /^\S.{0,300}?(?::\d+(?::\d+)?:?|\(\d+(?:,\d+)*\) ?:|:\[\d+,\d+\]) (?:- )?(?:fatal )?error\b/,
  /^\d+:\d+ +(?:error|✖) /, // ESLint and its kin, under a line with the file's name
  /^(?:vet: )?(?:[A-Z]:)?[\w./\\@+[\]-]+\.[a-z]\w{0,9}:\d+(?::\d+:? |: ?(?=[A-Z]+\d))(?!\s*(?:warning|note|info|remark|hint|required from|[iI]n )\b)\S/,
  /^e: \S+:? ?\(?\d+/, // Kotlin
]);

/** pip calls it a warning, and then reports the package as missing. */
const LAST_RETRY = /^WARNING: Retrying \(Retry\(total=0,/;
const CONFLICT = /^(?:Dependency convergence|Require upper bound dependencies) error for /;

const ERROR = anyOf([
  /^go: \S[^\s@]*@\S+: \S/,
  LAST_RETRY,
  CONFLICT,
  /^(?:\[[\w:-]+\] )?E(?:NOENT|ACCES|PERM|EXIST|MFILE): /,
  /^(?:[\w./+-]{1,60}(?:\[\d+\])?: ){0,2}(?:[Ff]atal |FATAL |PHP (?:Fatal |Parse )?)?(?:error|Error|ERROR)(?:\[\w+\]| [A-Z]+\d+| \d+)?(?::|!| -| {2,})/,
  /^(?:error|ERROR|FATAL|CRITICAL|Error (?:in|while|response|loading|from|during|on|at|when))\b ?[^\s=]/,
  /^(?:remote: |stderr: )?(?:fatal|Fatal|FATAL|panic|E|FAILED|FAILURE|Failure|ABORT(?:ED)?|CMake Error.{0,200}):(?: |$)/,
  /^(?:Uncaught |Unhandled \w+: |Caused by: |E +|stack |\[\w+\] |\*\* \(|Exception in thread ".{1,100}" )?(?:[a-z_][\w$]*\.|\w+::)*[A-Z]?[\w$]*(?:Error|Exception|Failure|Fault)(?: \[\w+\])?(?:[:)] |:?$)/,
  /^thread '.*' (?:\(\d+\) )?(?:panicked|has overflowed)|==\d+== ?(?:ERROR|WARNING: \w+Sanitizer)|^=(?:ERROR|CRASH) REPORT=|^Your requirements could not be resolved|^WARNING: DATA RACE|\bAssertion [`'].{0,1000} failed/,
  /^\W{0,2}ERR_[A-Z_]+\b|^[❌⨯✘] |^\[(?:\w+:)?error\] |^curl: \(\d+\)|^(?:g?make|mingw32-make)(?:\[\d+\])?: \*\*\* /,
  /: (?:command )?not found$|: (?:No such file or directory|Permission denied|No space left on device|Cannot allocate memory)/,
  /Segmentation fault|\(core dumped\)|(?:^|\d +)Killed(?::| |$)|\bOOMKilled|[Oo]ut of memory|undefined reference to|unbound variable$/,
  /is not recognized as (?:an internal|the name|a name)|^ssh: |^! \[(?:remote )?rejected\]|^CONFLICT \(|\((?:\w+::)*\w+Error\)$/,
]);

/** A level after a time stamp or a logger's name. */
const LOGGED = anyOf([
  /^\W{0,2}(?:\d{2,4}[-/:]\d\d|[A-Z][a-z]{2} [ \d]\d).{0,80}?(?<![\w/.-])(?:ERROR|FATAL|SEVERE|CRITICAL|error)(?![\w/-])/,
  /^(?:ERROR|CRITICAL)(?::[\w.]+:| {2,}[\w.]+:\S+:\d+ )|^E\d{4} \d\d:/,
  /\blevel"?[=:] ?"?(?:error|fatal)\b/,
]);

const WARNING = /^(?:\S{1,300}:? ){0,2}\W{0,2}warn(?:ing)?s?\b|^\d+:\d+ +warning |^w: |\b\w+Warning: /i;

const HINT = anyOf(
  [
    /(?<![\w./-])(?:errors?|fail(?:s|ed|ure|ing)?|fatal|exception|cannot|can't|couldn't|could not|unable to|missing|denied|refused|invalid|illegal|unexpected|undefined|unknown|unused|timed out|timeout|aborted|exceed(?:s|ed)|conflicts?|rejected|mismatch|violations?|crashed|must|differs?)(?![\w/=-]|\.\w)/,
    /\b(?:not (?:found|allowed|supported|installed|defined|available|formatted|up.to.date|set|met)|(?:does|did)(?: not|n't)|no (?:such|matching|\w+ (?:found|named))|is required|out of (?:date|sync)|too (?:long|large|many|low)|would (?:reformat|be))\b/,
    /^diff (?:--git|-\w+) |^Diff in |^reformatted \S+$|^\[warn\] \S+\.\w+$|^\S+ +\| +\d+ [+-]+$|\.{3}Failed$|\b(?:CVE|RUSTSEC|GHSA)-\w{4}-|^[\w./-]+\.[a-z]\w{0,9}:\d+:/,
  ],
  'i',
);

/** Progress, passing tests and echoed commands, whose words are not the tool's verdict. */
const ROUTINE = anyOf([
  /^(?:[✓✔√]|ok\b|PASS|--- (?:PASS|SKIP)|=== RUN|\[ +(?:OK|RUN) +\]|# Subtest|\++ |\$ |> \S+@\d)/,
  /(?:\.\.\. ?(?:ok|ignored|skipped[\s\S]*)|\b(?:PASSED|SKIPPED|XFAIL)(?: .{0,80})?|\.{3}(?:Passed|Skipped))$/,
  /^(?:\[INFO\] )?(?:Download(?:ing|ed)|Compiling|Checking|Collecting|Installing|Unpacking|Requirement already|Running|checking|-- (?:Looking|Performing))\b/,
]);

/** Only the start of a very long line can announce an error. The rest is data, full of alarming words. */
const DUMP_CHARS = 200;

export const isDump = (line: Line): boolean => line.text.length >= ANALYSED_LINE_CHARS;

/** Takes a trimmed line, without its tag. */
export const statesError = (text: string): boolean => ERROR.test(text) || DIAGNOSTIC.test(text);

export const isConflict = (text: string): boolean => CONFLICT.test(text);

export const isRoutine = (text: string): boolean => ROUTINE.test(text);

export const isDiagnostic = (text: string): boolean => DIAGNOSTIC.test(text);

function signalOfOutput(text: string, { tag }: Bare): Signal | undefined {
  if (isOutcome(text)) return 'outcome';
  if (failedTest(text)) return 'test';
  if (text.startsWith('Traceback (most recent')) return 'error';
  if (isBoilerplate(text, tag) || isFrame(text)) return undefined;
  if (tag) return /\w/.test(text) ? 'error' : undefined;
  if (ROUTINE.test(text)) return undefined;
  if (LOGGED.test(text)) return 'logged';
  if (WARNING.test(text) && !LAST_RETRY.test(text) && !/^WARNING: DATA RACE|^\[warn\] \S+\.\w+$/.test(text))
    return 'warning';
  if (statesError(text)) return 'error';
  return HINT.test(text) ? 'hint' : undefined;
}

export function signalOf(line: Line): Signal | undefined {
  if (line.kind === 'exit') return 'outcome';
  if (
    line.kind !== 'error' &&
    (line.kind !== 'output' || !WORTH_A_LOOK.test(line.text.slice(0, ANALYSED_LINE_CHARS)))
  ) {
    return undefined;
  }
  const shape = bare(line.text);
  const text = shape.text.trim();
  if (line.kind === 'error') {
    if (isOutcome(text)) return 'outcome';
    return failedTest(text) ? 'test' : text && !isBoilerplate(text, shape.tag) ? 'error' : undefined;
  }
  if (isDump(line)) return shape.tag || statesError(text.slice(0, DUMP_CHARS)) ? 'error' : undefined;
  return line.text.startsWith('##[warning]') ? 'warning' : signalOfOutput(text, shape);
}
