import { BadInput } from '../logs/bad-input.ts';
import { safeText } from '../logs/read/redact.ts';

/** An input that could not be used, or not in full. */
export class Problem {
  readonly file: string;
  readonly row: number | undefined;
  readonly cause: string;

  constructor(file: string, cause: string, row?: number) {
    this.file = safeText(file);
    // An error that is also shown by itself names its input already.
    this.cause = safeText(cause.startsWith(`${file}: `) ? cause.slice(file.length + 2) : cause);
    this.row = row;
  }

  toString(): string {
    return `${this.file}${this.row === undefined ? '' : `:${this.row}`}: ${this.cause}`;
  }
}

const FILE_ERRORS: Record<string, string> = {
  ENOENT: 'no such file',
  ENOTDIR: 'no such file',
  EACCES: 'permission denied',
  EISDIR: 'a folder, where a file was expected',
  ELOOP: 'a link that leads back to itself',
};

/** Recasts an error of the file system or of an unpacker, where it is known to have come from reading an input. */
export function asBadInput(error: unknown): BadInput {
  if (error instanceof BadInput) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (code === 'Z_BUF_ERROR') return new BadInput('the compressed data ends early, so the file is cut short');
  return new BadInput(
    FILE_ERRORS[code] ?? (code.startsWith('Z_') ? `the compressed data is damaged (${message})` : message),
  );
}

/** Only bad input fails alone. Anything else, such as a full disk, stops the run. */
export function problemWith(file: string, error: unknown): Problem {
  if (!(error instanceof BadInput)) throw error;
  return new Problem(file, error.message, error.row);
}
