import { once } from 'node:events';

/** GitHub's runner obeys `##[name]` anywhere in a line and `::name::` at its start, and log text may hold either. */
const inGitHubJob = process.env.GITHUB_ACTIONS === 'true';

const defused = (text: string): string =>
  inGitHubJob ? text.replaceAll('##[', '## [').replace(/^([^\S\n\r\u2028\u2029]*):(?=:)/gm, '$1: ') : text;

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export async function printLines(lines: string[]): Promise<void> {
  if (lines.length > 0) await write(`${defused(lines.join('\n'))}\n`);
}

/** Takes rows that are already JSON. An escape defuses them without changing their value. */
export async function printJsonText(rows: string[]): Promise<void> {
  const text = rows.map((row) => `${row}\n`).join('');
  await write(inGitHubJob ? text.replaceAll('##[', '#\\u0023[') : text);
}

export function printJson(rows: object[]): Promise<void> {
  return printJsonText(rows.map((row) => JSON.stringify(row)));
}

const CLEAR_LINE = '\r\x1b[2K';

/** A message for the user on standard error, in place of any progress bar. */
export function tell(message: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ''}${defused(message)}\n`);
}

/** Draws over the last status line. It shows only on a terminal. */
export function showStatus(text: string): void {
  if (process.stderr.isTTY && process.env.TERM !== 'dumb') process.stderr.write(`${CLEAR_LINE}${text}`);
}

/** Reports an input that failed alone. The command goes on, and ends with status 1. */
export function reportProblem(problem: object | string): void {
  tell(`culprit: ${problem}`);
  process.exitCode = 1;
}
