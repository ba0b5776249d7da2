import type { Line } from '../line.ts';
import { type Bare, bare } from './bare.ts';
import type { Span } from './failing-steps.ts';
import { isCaret, isCodeGutter, isFrame } from './frames.ts';
import { isBoilerplate, isOutcome } from './generic.ts';
import { isDiagnostic, isDump, type Signal, signalOf, statesError } from './signals.ts';
import { failedTest } from './test-formats.ts';

/** A line that signals something, with the lines that belong to it. Positions are indexes into the lines given. */
export interface Block {
  signal: Signal;
  /** The line that says what went wrong. In a Python traceback it comes last. */
  head: number;
  first: number;
  last: number;
  /** Lines further up that belong to it: the file's name as ESLint prints it, or what a Go test logged as it ran. */
  above?: Span;
  test?: string;
  /** Lines after the head that only go on with the test's name. */
  nameLines?: number;
}

const MAX_BLOCK_LINES = 400;
const MAX_BLANK_RUN = 2;
const MAX_NESTING = 8;
const DIFF_HEAD = /^(?:diff (?:--git|-\w+) |Diff in )/;
const DIFF_LINE = /^(?:[ +\\-]|@@|index |new file|deleted file|$)/;
const DETAIL =
  /^(?:Caused by|Suppressed|Require stack|\[?cause\]?:|(?:= )?(?:note|help|hint|Hint|HINT|DETAIL|reason|symbol|location|required|found)\s*:|[-+] |-->|[Ee]xpected|[Aa]ctual|Received|[}\]]$|goroutine \d+ \[|\[signal |stack backtrace:|\S+:\d+(?::\d+)?: note: )/;
const TREE_OR_TABLE = /^[+\\]-|^[├└]─/;
const ERROR_TABLE = /^\| +(?:Errors|Dependencies failed to update) +\|$/;
const HOOK_RESULT = /(?<!\.)\.{3,}(?:\(.{0,100}\))?(?:Failed|Passed|Skipped)$/;
const EXCEPTION = /^(?:\w+\.)*[A-Za-z_]\w*(?::|$)/;
const TOOL_REPORT = /^(?:npm|gyp|node-pre-gyp)/;

class BlockFinder {
  readonly #lines: readonly Line[];

  constructor(lines: readonly Line[]) {
    this.#lines = lines;
  }

  blockAt(index: number): Block | undefined {
    const line = this.#lines[index] as Line;
    const signal = signalOf(line);
    if (!signal) return undefined;
    const block: Block = { signal, head: index, first: index, last: index };
    const shape = bare(line.text);
    const text = shape.text.trim();
    if (text === '* What went wrong:') return this.#gradleReport(block);
    if (ERROR_TABLE.test(text)) return this.#table(block);
    if (signal === 'outcome') return block;
    if (signal === 'test') return this.#test(block, shape);
    if (text.startsWith('Traceback (most recent')) return this.#traceback(block, shape);

    if (text === 'WARNING: DATA RACE')
      return { ...block, last: this.#extend(index, (next) => !/^={9}/.test(next.text.trim())) };
    if (TOOL_REPORT.test(shape.tag)) return this.#toolReport(block);
    if (DIFF_HEAD.test(text)) return { ...block, last: this.#extend(index, (next) => DIFF_LINE.test(next.text), 1) };
    if (HOOK_RESULT.test(text))
      return {
        ...block,
        last: this.#extend(index, (next, at) => !HOOK_RESULT.test(next.text) && !signalOf(this.#lines[at] as Line)),
      };
    if (/^\d+:\d+ /.test(text)) return { ...block, ...this.#fileAbove(index) };
    return { ...block, last: this.#details(block, shape) };
  }

  /** The last line of the run after `index` that `belongs` accepts. Blank lines and dumps neither join nor end it. */
  #extend(
    index: number,
    belongs: (next: Bare, at: number, afterBlank: boolean) => boolean,
    blanks = MAX_BLANK_RUN,
  ): number {
    let last = index;
    let blankRun = 0;
    const end = Math.min(this.#lines.length, index + MAX_BLOCK_LINES);
    for (let at = index + 1; at < end && blankRun <= blanks; at++) {
      const line = this.#lines[at] as Line;
      if (line.kind !== 'output' && line.kind !== 'error') break;
      if (isDump(line) && !signalOf(line)) continue;
      const next = bare(line.text);
      if (next.text.trim() === '') blankRun++;
      else if (belongs(next, at, blankRun > 0)) [last, blankRun] = [at, 0];
      else break;
    }
    return last;
  }

  #bareAt(index: number): string {
    return bare(this.#lines[index]?.text ?? '').text.trim();
  }

  #test(block: Block, shape: Bare): Block | undefined {
    const test = failedTest(shape.text.trim());
    if (!test) return undefined;
    const { until, needsError, printsAhead } = test.format;
    const path = needsError && !until ? this.#nestedName(block.head) : [];
    // Mocha indents only the first line of a message, so there the block runs on to the stack.
    let beforeStack = path.length > 0;
    const belongs = ({ text, indent }: Bare): boolean => {
      if (until) return !until.test(text.trim());
      beforeStack &&= !isFrame(text.trim()) && !isOutcome(text.trim());
      return (beforeStack || indent > shape.indent) && !failedTest(text.trim());
    };
    const last = this.#extend(block.head, belongs, until?.test('') ? 0 : MAX_BLANK_RUN + 1);
    const body = this.#lines.slice(block.head + 1, last + 1);
    if (needsError && !body.some(({ text }) => /error|fail|expect|assert|exception|^E /i.test(text))) return undefined;
    if (body.some(({ text }) => text.includes("failureType: 'subtestsFailed'")))
      return { ...block, last, signal: 'outcome' };
    const above = printsAhead ? this.#outputAhead(block.head, test.name) : undefined;
    if (test.name === 'Test suite failed to run')
      return { ...block, last, test: `${this.#suiteAbove(block.head)}${test.name}` };
    const name = [test.name, ...path].join(' › ').replace(/:$/, '');
    return { ...block, last, test: name, nameLines: path.length, ...(above && { above }) };
  }

  /** Jest names a suite that it couldn't run only in the heading above. */
  #suiteAbove(head: number): string {
    const file = [1, 2, 3]
      .map((up) => /^FAIL +(?:\S+ +)??(\S+\.\w+)(?: \(|$)/.exec(this.#bareAt(head - up))?.[1])
      .find(Boolean);
    return file ? `${file} › ` : '';
  }

  /** Mocha gives each enclosing suite a line, and ends the test's own name with a colon. */
  #nestedName(head: number): string[] {
    const path: string[] = [];
    while (path.length < MAX_NESTING && !this.#bareAt(head + path.length).endsWith(':')) {
      const text = this.#bareAt(head + path.length + 1);
      if (!text || statesError(text)) return [];
      path.push(text);
    }
    return path.length < MAX_NESTING ? path : [];
  }

  /** `go test -v` prints a test's messages as it runs, ahead of its result. */
  #outputAhead(head: number, name: string): Span | undefined {
    for (let at = head - 1; at >= Math.max(0, head - MAX_BLOCK_LINES * 5); at--) {
      const text = this.#lines[at]?.text ?? '';
      if (!text.endsWith(` ${name}`) || !/=== (?:RUN|CONT|NAME) /.test(text)) continue;
      const last = this.#extend(at, ({ text, indent }) => indent > 0 && !/^\s*--- /.test(text));
      if (last > at) return { first: at + 1, last };
    }
    return undefined;
  }

  #traceback(block: Block, shape: Bare): Block {
    const lastFrame = this.#extend(block.head, ({ indent }) => indent > shape.indent, 0);
    const head = this.#extend(lastFrame, (_, at) => at === lastFrame + 1, 0);
    // Output of another stream may have cut in, and the exception then comes later, on its own.
    const isKnockOn = isOutcome(this.#bareAt(head)) || (head > lastFrame && !EXCEPTION.test(this.#bareAt(head)));
    return { signal: isKnockOn ? 'outcome' : 'error', first: block.head, head, last: head };
  }

  /** A table's heading says that something failed, and its first row says what. */
  #table(block: Block): Block {
    const last = this.#extend(block.head, ({ text }) => /^[+|]/.test(text.trim()), 0);
    const rows = Array.from({ length: last - block.head }, (_, offset) => block.head + 1 + offset);
    const head = rows.find((at) => /\| [a-z]+_\w+ +\|/.test(this.#bareAt(at)));
    return head === undefined ? block : { ...block, signal: 'error', head, last };
  }

  /** Gradle lists a failure's causes from the outermost in. */
  #gradleReport(block: Block): Block {
    const last = this.#extend(block.head, ({ text }) => !text.startsWith('* '), 0);
    const causes = Array.from({ length: last - block.head }, (_, offset) => block.head + 1 + offset).filter(
      (at) => !isOutcome(this.#bareAt(at)) && !isBoilerplate(this.#bareAt(at), ''),
    );
    const head = causes.find((at) => this.#bareAt(at).startsWith('> ')) ?? causes[0];
    // With no cause given, the task's name is all there is.
    return {
      ...block,
      signal: head === undefined ? 'hint' : 'error',
      head: head ?? Math.min(last, block.head + 1),
      last,
    };
  }

  /** npm relays a failed script's whole output under its own tag. The first real error in it is the head. */
  #toolReport(block: Block): Block {
    const last = this.#extend(block.head, ({ tag }) => TOOL_REPORT.test(tag));
    let fallback: number | undefined;
    for (let at = block.head; at <= last; at++) {
      const { text, tag } = bare((this.#lines[at] as Line).text);
      const trimmed = text.trim();
      if (!trimmed || isBoilerplate(trimmed, tag) || isOutcome(trimmed)) continue;
      if (statesError(trimmed)) return { ...block, head: at, last };
      if (!trimmed.startsWith('code ')) fallback ??= at;
    }
    return { ...block, head: fallback ?? block.head, last };
  }

  #fileAbove(index: number): Pick<Block, 'above'> {
    for (let at = index - 1; at >= Math.max(0, index - MAX_BLOCK_LINES); at--) {
      const text = this.#bareAt(at);
      if (!/^\d+:\d+ /.test(text)) return /^\S+\.\w+$/.test(text) ? { above: { first: at, last: at } } : {};
    }
    return {};
  }

  #details({ head, signal }: Block, shape: Bare): number {
    const headText = shape.text.trim();
    const isError = signal === 'error' || signal === 'logged';
    const isPanic = /^(?:panic|fatal error): /.test(headText);
    let announced = headText.endsWith(':');
    return this.#extend(head, (next, at, afterBlank) => {
      const line = this.#lines[at] as Line;
      const text = next.text.trim();
      const wasAnnounced = announced;
      announced = isError && /^Caused by:$/.test(text);
      if (isOutcome(text) || failedTest(text) || (isDiagnostic(text) && !isFrame(text))) return false;
      if (line.kind === 'error' && !line.text.startsWith('##[')) return this.#lines[head]?.kind === 'error';
      if (!isError && signalOf(line) === 'error') return false;
      if (isFrame(text) || isCodeGutter(text) || isCaret(text)) return true;
      if (!afterBlank && (TREE_OR_TABLE.test(text) || (text === 'and' && TREE_OR_TABLE.test(this.#bareAt(at + 1)))))
        return true;
      if (isError && /^(?:The conflict is caused by:|--- std(?:err|out))$/.test(text)) return true;
      if (isError && DETAIL.test(text)) return !afterBlank || isPanic || /^(?:Caused by|[-+] |Expected)/.test(text);
      if (wasAnnounced) return !isBoilerplate(text, next.tag) && !statesError(text);
      if (afterBlank) return false;
      // Compilers quote the source line at its own indentation, and only the caret below gives it away.
      const quotesSource = isError && isCaret(this.#bareAt(at + 1));
      return (
        quotesSource || (next.indent > shape.indent && !/^(?:Compiling|Checking|Download|Building|Running)/.test(text))
      );
    });
  }
}

/** The blocks among `lines`, in order and without overlap. */
export function findBlocks(lines: readonly Line[]): Block[] {
  const finder = new BlockFinder(lines);
  const blocks: Block[] = [];
  for (let index = 0; index < lines.length; index++) {
    const block = finder.blockAt(index);
    if (!block) continue;
    blocks.push(block);
    index = block.last;
  }
  return blocks;
}
