import { basename, relative } from 'node:path';
import { loadConfig } from '../app/config.ts';
import { openStore, type Store } from '../store/store.ts';
import type { GlobalFlags } from './flags.ts';
import { tell } from './output.ts';

export async function withStore<T>(
  flags: GlobalFlags,
  command: string,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  const { dataFolder, lockTimeoutMs } = loadConfig(flags);
  const store = await openStore(dataFolder, {
    holder: `culprit ${command}`,
    timeoutMs: lockTimeoutMs,
    onWait: (holder) => tell(`Waiting for ${holder}, which is using ${dataFolder}`),
  });
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Spells a command the way that this one was called, so that it can be pasted. */
export type Suggest = (...words: (string | number)[]) => string;

export function suggester({ data }: GlobalFlags): Suggest {
  const script = process.argv[1] ?? '';
  const program = basename(script) === 'cli.js' ? ['node', relative('.', script)] : ['culprit'];
  return (...words) => [...program, ...words.map(String), ...(data ? ['--data', data] : [])].map(shellWord).join(' ');
}
