import type { Quote } from '../line.ts';
import { bare } from '../structure/bare.ts';
import { isCaret, isCodeGutter, isFrame, isLibraryFrame } from '../structure/frames.ts';
import { isBoilerplate, isOutcome } from '../structure/generic.ts';
import { statesError } from '../structure/signals.ts';

const MAX_MESSAGE_LINES = 8;
const MAX_CAUSES = 4;
const MAX_FRAMES = 3;

/** A line of an error's report, with `said` as its bare and trimmed text. */
export interface Said extends Quote {
  said: string;
}

/** The lines of a report that tell its cause from another's. */
export interface Essence {
  message: Said[];
  /** The innermost frames of the project's own code. */
  frames: Said[];
}

/** Fields of TAP's YAML block, and the properties that Node prints after an error's stack. */
const BOOKKEEPING =
  /^(?:duration_ms|type|location|failureType|generatedMessage|operator|stack|name|diff|errno|exitCode|signal): |^error: \|-?$|^test at \S+$|^(?:---|\.\.\.)$|^[\W_]+$/;
const LOG_STAMP = /^\W?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d/;

export function said(line: Quote): Said {
  return {
    n: line.n,
    text: line.text,
    said: bare(line.text)
      .text.trim()
      .replace(/^stack (?=at |\w*Error)/, ''),
  };
}

/** pytest prints the test's whole source, and marks what matters with `E`. */
function pytestEssence(lines: Said[]): Essence | undefined {
  const marked = lines.filter((line) => /^E {2,}\S/.test(line.said));
  if (marked.length === 0) return undefined;
  const places = lines.filter((line) => /^\S+\.py:\d+:(?: |$)/.test(line.said) && !isLibraryFrame(line.said));
  const message = marked.slice(0, MAX_MESSAGE_LINES).map((line) => ({ ...line, said: line.said.slice(1).trim() }));
  return { message, frames: places.slice(-MAX_FRAMES) };
}

function isMessage(line: Said, next: Said | undefined): boolean {
  const text = line.said;
  // Quoted source is there for orientation, and changes with any edit nearby. Only the line pointed at counts.
  if (isCodeGutter(text)) return isCaret(text) ? /[a-z]/i.test(text) : next !== undefined && isCaret(next.said);
  if (BOOKKEEPING.test(text) || isCaret(text) || (LOG_STAMP.test(text) && !/\b(?:ERROR|FATAL)\b/.test(text)))
    return false;
  return !isBoilerplate(text, bare(line.text).tag) && !isOutcome(text);
}

export function essenceOf(report: Quote[]): Essence {
  const lines = report.map(said).filter((line) => line.said);
  const pytest = pytestEssence(lines);
  if (pytest) return pytest;
  const message: Said[] = [];
  const causes: Said[] = [];
  const frames: Said[] = [];
  let inStack = false;
  for (const [index, line] of lines.entries()) {
    if (isFrame(line.said)) {
      inStack = true;
      if (!isLibraryFrame(line.said)) frames.push(line);
    } else if (isMessage(line, lines[index + 1])) {
      // In a long message, what differs comes late: the changed lines of a diff, or a child's own error output.
      const isTelling =
        /^[-+] /.test(line.said) ||
        /^(?:--- stderr|Details:)$/.test(lines[index - 1]?.said ?? '') ||
        /^(?:--- stderr|Details:)$/.test(lines[index - 2]?.said ?? '');
      const isLate = inStack || message.length >= MAX_MESSAGE_LINES * (isTelling ? 3 : 1);
      if (!isLate) message.push({ ...line, said: line.said.replace(/^(?:>(?: *\d+)?|\d*)\s*[|│]\s*/, '') });
      else if (/^(?:Caused by|\[cause\])/.test(line.said) || statesError(line.said)) causes.push(line);
    }
  }
  // An assertion with no message is told from its neighbour in the test only by which assertion it is.
  const isBare = message.every(({ said }) => /^[\w.]*Assertion\w{0,60}Error:?$/.test(said));
  const firstOwn = lines.indexOf(frames[0] as Said);
  const assertion = lines[firstOwn - 1];
  if (isBare && assertion && /^at \S*\bAssert\w*\./.test(assertion.said)) frames.unshift(assertion);
  const innermostLast = frames[0]?.said.startsWith('File "');
  return {
    message: [...message, ...causes.slice(-MAX_CAUSES)],
    frames: innermostLast ? frames.slice(-MAX_FRAMES) : frames.slice(0, MAX_FRAMES),
  };
}
