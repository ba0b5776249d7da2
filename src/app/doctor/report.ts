import { safeText } from '../../logs/read/redact.ts';

export interface Result {
  /** With a `warning`, Culprit works, but not all of it or not as the user may think. */
  status: 'ok' | 'warning' | 'problem';
  /** What was found and, unless all is well, what to do about it. */
  message: string;
}

export type Report = { check: string } & Result;

export const ok = (message: string): Result => ({ status: 'ok', message });
export const warning = (message: string): Result => ({ status: 'warning', message });
export const problem = (message: string): Result => ({ status: 'problem', message });

/** What a check throws is a problem. It is the error that a command would have met, and those say what to fix. */
export async function checked(check: string, run: () => Result | Promise<Result>): Promise<Report> {
  const { status, message } = await (async () => run())().catch((error) => problem(String(error?.message ?? error)));
  return { check, status, message: safeText(message) };
}
