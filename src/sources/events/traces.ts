import { BREAK, type Event } from '../../logs/events/event.ts';
import { anyOf } from '../../logs/patterns.ts';

/** Enough for the thousand frames of a stack overflow. */
const TRACE_CHARS = 200_000;
const CUT = `${BREAK}[trace cut]`;
/** The lines of one trace are stamped within this time. */
const TOGETHER_MS = 1000;

const FRAME = anyOf(
  [
    /^at (?:\S{1,500}\(.{0,300}\)(?: ~?\[.{0,200}\])?|.{1,500}:\d+:\d+\)?(?: \{)?|.{1,500}:line \d+)$/,
    /^\.\.\. \d+ (?:more|common frames omitted)|^Caused by: |^File ".{1,500}", line \d|^Traceback \(most recent/,
  ],
  '',
);
const THROWN = /^(?:[\w$]{1,100}\.){0,20}(?:[A-Z]\w{0,100})?(?:Error|Exception)(?=:|$| \[)/;
const OPENING = /^(?:\s|panic: |goroutine \d+ \[|Exception in thread |Stack trace:|stack backtrace:|#\d+ )/;

/** Whether a line with no time is of a stack trace, or of other output that is set in under its event. */
export const isOfATrace = (line: string): boolean => [OPENING, FRAME, THROWN].some((mark) => mark.test(line));

/** Whether an event is only the next line of a trace, which syslog or the journal has stamped by itself. */
export function continues(last: Event, next: Event & { isIndented: boolean }): boolean {
  if (next.source !== last.source || Math.abs(next.time - last.time) > TOGETHER_MS) return false;
  if (FRAME.test(next.message)) return true;
  if (last.trace === undefined) return false;
  // Python names the exception last.
  return next.isIndented || (THROWN.test(next.message) && last.thrown === undefined && last.trace.includes('File "'));
}

/** Adds a clean line to an event's trace. */
export function extend(event: Event, line: string): void {
  const { trace = '' } = event;
  event.thrown ??= THROWN.exec(line)?.[0];
  if (trace.length < TRACE_CHARS) event.trace = trace + BREAK + line;
  else if (!trace.endsWith(CUT)) event.trace = trace + CUT;
}
