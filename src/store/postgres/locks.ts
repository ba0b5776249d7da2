import { crc32 } from 'node:zlib';
import type { Postgres } from './sql.ts';

/** Whoever holds one kind may take only a later one, so none can wait for another in a circle. */
const KINDS = ['sync', 'follow', 'answer', 'investigate', 'judge', 'store', 'decisions'] as const;
/** Postgres has room for only some thousand locks, and one run may judge more repositories than that. */
const LOCKS_OF_A_KIND = 1024;

/** The locks on these names, in the order in which they must be taken. */
export function locksOn(kind: (typeof KINDS)[number], names: readonly (string | number)[] = ['']): number[] {
  const locks = names.map((name) => KINDS.indexOf(kind) * LOCKS_OF_A_KIND + (crc32(String(name)) % LOCKS_OF_A_KIND));
  return [...new Set(locks)].sort((a, b) => a - b);
}

/** Locks within one process. */
export function localLocks(): Postgres['locked'] {
  const lastInLine = new Map<number, Promise<unknown>>();
  return (locks, work) => {
    const done = Promise.allSettled(locks.map((lock) => lastInLine.get(lock))).then(work);
    const ended = done.then(
      () => {},
      () => {},
    );
    for (const lock of locks) lastInLine.set(lock, ended);
    return done;
  };
}
