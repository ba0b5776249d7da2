export type Level = 'debug' | 'info' | 'warn' | 'error' | 'fatal';

/** One record of a stream. Its text is clean and redacted. */
export interface Event {
  /** Its line in the file. */
  n: number;
  /** Epoch milliseconds. */
  time: number;
  source: string;
  level: Level;
  message: string;
  /** Its other fields, as `name=value`. */
  details: string;
  /** Those of its details that say what happened, such as `status=declined`. */
  outcomes: string[];
  /** The lines that follow it, each after a break, and the exception that they name. */
  trace?: string;
  thrown?: string | undefined;
  /** Tells it from an event that reads the same, as a time in nanoseconds does. */
  mark?: string;
  /** It ends a file that has no last newline, so its writer may be halfway through it. */
  isOpen?: boolean;
}

export const NO_SOURCE = '-';

/** Stands for a line break, so that an event is one line. */
export const BREAK = ' ⏎ ';

export const wordingOf = ({ message, details, trace = '' }: Event): string =>
  (details ? `${message} ${details}` : message) + trace;

export const lineOf = (event: Event): string =>
  `${new Date(event.time).toISOString()} ${event.level.toUpperCase()} ${event.source}: ${wordingOf(event)}`;

/** All of an event that is sure to be there once its first line is. */
export const firstLineOf = (event: Event): string => lineOf(event.trace ? { ...event, trace: '' } : event);

/** A stored line without its time, level and source. */
export const wordingIn = (line: string, source: string): string =>
  line.slice(line.indexOf(`${source}: `, line.indexOf(' ', line.indexOf(' ') + 1)) + source.length + 2);
