import { isCodeGutter } from '../structure/frames.ts';
import type { Said } from './essence.ts';

/** What stands before the message: a time, a level, a logger's tag. */
const PREAMBLE =
  /^(?:\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z? |[\d:.]{8,12} )?(?:\[ERROR\] |(?:error|ERROR|Error|fatal|FATAL)(?::+| (?![A-Z]{2}|from |in |while |on |at |\w+ing )) *(?=\S)|> |Caused by: )?(?:<\w+> )?/;
const UNFINISHED = /[:{[(]$|^ERESOLVE |^While resolving|^(?:> )?Could not resolve all |^WARNING: DATA RACE/;
const MOST_JOINED = 4;

/** Tools that name a file, and leave it to the reader what is wrong with it. */
const ABOUT_A_FILE: [RegExp, string][] = [
  [/^diff --git a\/.* b\/(.+)/, '$1 differs from what is committed'],
  [/^(\S+) +\| +\d+ [+-]+$/, '$1 differs from what is committed'],
  [/^(?:Diff in|\[warn\]|[wW]ould reformat:?|reformatted) (\S+\.\w+)(?:[: ].*)?$/s, '$1 is not formatted'],
  [/^(\S.*?)(?<!\.)\.{3,}Failed$/, 'The hook $1 failed'],
  [/^\| (\S+) +\| (\w+) +\|.*/, 'Updating $1 failed: $2'],
  [/^\| (\w+) +\|$/, '$1'],
];

/** `com.acme.shop.CartTest` says no more in a title than `CartTest`. */
export const withoutPackages = (text: string): string => text.replace(/\b(?:[a-z][a-z\d_]*\.){2,30}(?=[A-Z])/g, '');

export const isAboutAFile = (text: string): boolean => ABOUT_A_FILE.some(([pattern]) => pattern.test(text));

/** A line that only introduces something is joined with what follows it. */
export function sentenceFrom(lines: readonly Said[]): string {
  const texts = lines.map(({ said }) => said).filter((text, at) => at === 0 || !isCodeGutter(text));
  const end = texts.findIndex((text, at) => !UNFINISHED.test(text) && !texts[at + 1]?.startsWith('symbol:'));
  const sentence = texts.slice(0, Math.min(MOST_JOINED, end + 1 || texts.length)).join(' ');
  return sentence.replace(/ symbol:\s*/, ' ').replace(/ -> \[Help \d\]$|:$/, '');
}

export function titleOfError(head: Said, file: Said | undefined, message: readonly Said[]): string {
  const [pattern, wording = ''] = ABOUT_A_FILE.find(([known]) => known.test(head.said)) ?? [];
  if (pattern) return head.said.replace(pattern, wording);
  if (file) return `${file.said}: ${head.said.replace(/^\d+:\d+ +(?:error|✖) +/, '')}`;
  return sentenceFrom([head, ...message.filter((line) => line.n > head.n)])
    .replace(PREAMBLE, '')
    .replace(/^thread '(.+?)' (?:\(\d+\) )?panicked at \S+: /, '$1 panicked: ')
    .replace(/^Failed to execute goal \S+ (?:\(\S+\) )?on project \S+: (?=\S)/, '');
}
