import { basename, relative } from 'node:path';
import { shellLine } from '../loop/shell/words.ts';
import type { GlobalFlags } from './flags.ts';

/** Spells a command the way that this one was called, so that it can be pasted. */
export type Suggest = (...words: (string | number)[]) => string;

export function suggester({ data }: GlobalFlags): Suggest {
  const script = process.argv[1] ?? '';
  const program = basename(script) === 'cli.js' ? ['node', relative('.', script)] : ['culprit'];
  return (...words) => shellLine([...program, ...words.map(String), ...(data ? ['--data', data] : [])]);
}
