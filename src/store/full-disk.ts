import { statfs } from 'node:fs/promises';
import { StoreError } from './store-error.ts';

const SAYS_SO = /ENOSPC|EDQUOT|No space left|NOT_ENOUGH_SPACE/;
/** Postgres needs up to this much at once for a segment of its log, and gives it back when it fails. */
const LEAST_ROOM_BYTES = 17 * 2 ** 20;

/** PGlite reports a full disk as a failure to start, or with no words at all, so the disk itself is asked too. */
export async function blamingFullDisk(error: unknown, folder: string): Promise<unknown> {
  const { name, message = '' } = error as Error;
  const disk = await statfs(folder).catch(() => undefined);
  const isUnexplained = !/^(?:Refusal|StoreError)$/.test(name) && disk && disk.bavail * disk.bsize < LEAST_ROOM_BYTES;
  if (!SAYS_SO.test(message) && !isUnexplained) return error;
  return new StoreError(`The disk that holds ${folder} is full. Free some space and run this again. Nothing is lost.`, {
    cause: error,
  });
}
