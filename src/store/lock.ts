import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InUse, StoreError } from './store-error.ts';

const POLL_MS = 100;
/** A note is empty for an instant while it is written. One that stays empty was left by a kill. */
const UNWRITTEN_NOTE_MS = 1000;

export interface LockOptions {
  /** What others are told that they are waiting for, such as `culprit triage`. */
  holder: string;
  timeoutMs: number;
  onWait?: (holder: string) => void;
}

export interface Lock<T> {
  engine: T;
  release(): Promise<void>;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

async function liveHolder(note: string): Promise<string | undefined> {
  const [, pid, name] = /^(\d+) (.+)/.exec(await readFile(note, 'utf8').catch(() => '')) ?? [];
  if (pid) return Number(pid) !== process.pid && isAlive(Number(pid)) ? `${name} (process ${pid})` : undefined;
  const written = await stat(note).catch(() => undefined);
  return written && Date.now() - written.mtimeMs < UNWRITTEN_NOTE_MS ? 'another process' : undefined;
}

/**
 * Takes a data folder. The lock itself is the one that `open` gets from the operating system, which frees it on any
 * kill and can't be lost to a stalled process. A note beside it names the holder, so that others can wait quietly.
 * Where the holder is a server, `knock` gives a way in instead.
 */
export async function lockFolder<T, Door>(
  folder: string,
  { open, knock }: { open(): Promise<T | undefined>; knock(): Promise<Door | undefined> },
  options: LockOptions,
): Promise<Lock<T> | { door: Door }> {
  const note = join(folder, 'holder');
  const text = `${process.pid} ${options.holder}`;
  const deadline = Date.now() + options.timeoutMs;
  let announced = false;
  while (true) {
    const door = await knock();
    if (door) return { door };
    const timedOut = Date.now() >= deadline;
    const claimed = await writeFile(note, text, { flag: 'wx' }).then(
      () => true,
      (error: NodeJS.ErrnoException) => (error.code === 'EEXIST' ? false : Promise.reject(error)),
    );
    const holder = claimed ? undefined : await liveHolder(note);
    // The last try ignores the note, whose process id may since have gone to another program.
    const engine = holder === undefined || timedOut ? await open() : undefined;
    if (engine !== undefined) {
      await writeFile(note, text);
      return { engine, release: () => rm(note, { force: true }) };
    }
    if (claimed) await rm(note, { force: true });
    if (timedOut) {
      if (holder) throw new InUse(`${folder} is in use by ${holder}. Wait for it, or name another folder with --data.`);
      throw new StoreError(
        `${folder} does not open, as ClickHouse says above. Unless another process is using it, restore its backup.`,
      );
    }
    if (!announced) options.onWait?.(holder ?? 'another process');
    announced = true;
    await sleep(holder ? POLL_MS : POLL_MS * 10);
  }
}
