import { basename, relative } from 'node:path';
import type { GlobalFlags } from './flags.ts';

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Spells a command the way that this one was called, so that it can be pasted. */
export type Suggest = (...words: (string | number)[]) => string;

export function suggester({ data }: GlobalFlags): Suggest {
  const script = process.argv[1] ?? '';
  const program = basename(script) === 'cli.js' ? ['node', relative('.', script)] : ['culprit'];
  return (...words) => [...program, ...words.map(String), ...(data ? ['--data', data] : [])].map(shellWord).join(' ');
}
