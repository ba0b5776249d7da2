import { type Command, InvalidArgumentError } from 'commander';

export interface GlobalFlags {
  json?: boolean;
  data?: string;
  /** Ignores the servers that the environment names. */
  embedded?: boolean;
}

export const CHECKOUT = ['--checkout <dir>', 'the git checkout in which to look for commits'] as const;
export const ALL_LOGS = ['--all-logs', 'fetch the log of every passing job, not only a baseline'] as const;
export const COMMENT = ['--comment', 'keep one comment on each failed pull request'] as const;
export const RERUN = ['--rerun', 'run a known flaky or infrastructure failure again, once'] as const;

/** Wrong usage that only the command itself can tell. */
export class UsageError extends Error {}

/** A default subcommand gets any word that names none, and would call it an argument too many. */
export function refuseStrayWord({ args: [stray], parent }: Command): void {
  const names = parent?.commands.map((command) => command.name()).join(', ');
  if (stray !== undefined) throw new UsageError(`After "${parent?.name()}" comes one of ${names}, not "${stray}".`);
}

const MAX_INTEGER = 2 ** 31 - 1;

export function positiveInteger(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > MAX_INTEGER)
    throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

export function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(text);
}

export const issueNumber = (text: string): number => positiveInteger(text.replace(/^#/, ''));

/** For an option or argument that may be given several times. */
export function each<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}
