import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bytes } from '../../logs/read/decode.ts';
import { type Content, contentOf } from '../content.ts';
import type { JobInput } from '../job-input.ts';
import type { Api, Call } from './api.ts';
import { isTrouble, ProviderError, type RemoteJob } from './provider.ts';

/** Most logs fit, so their connection is done with, and a break in it retried, before anyone reads them. */
const READ_AHEAD_BYTES = 4 * 2 ** 20;
/** For how long after a job's end its log may still be on its way to storage. */
const LOG_DELAY_MS = 15 * 60_000;
const MISSING_PAUSES_MS = [300, 900];

export const endOf = (job: Pick<RemoteJob, 'time' | 'seconds'>): number => job.time + job.seconds * 1000;

/** A job with all that the provider says of it, and no log. */
export function withoutLog({ steps, remark, attempt, ...given }: RemoteJob): JobInput {
  return { given, guessed: {}, log: [], reports: [], steps, remark, origin: { file: `${given.repo} job ${given.id}` } };
}

export const contentIn = (name: string, bytes: Buffer): Content =>
  contentOf(name, bytes.length, () => Readable.from([bytes]));

/** Gives nothing for an empty stream. */
async function readAhead(bytes: Bytes): Promise<Bytes | undefined> {
  const source = bytes[Symbol.asyncIterator]();
  const ahead: Uint8Array[] = [];
  let size = 0;
  while (size < READ_AHEAD_BYTES) {
    const next = await source.next();
    if (next.done) break;
    ahead.push(next.value);
    size += next.value.length;
  }
  async function* whole(): AsyncGenerator<Uint8Array> {
    try {
      yield* ahead.splice(0);
      yield* { [Symbol.asyncIterator]: () => source };
    } finally {
      await source.return?.();
    }
  }
  return size > 0 ? whole() : undefined;
}

/** A log that is `late` may yet come. */
export type Log = Bytes | 'expired' | 'late';

export async function fetchLog(api: Api, path: string, call: Call, job: RemoteJob): Promise<Log> {
  const isRecent = Date.now() - endOf(job) < LOG_DELAY_MS;
  for (const pause of [0, ...(isRecent ? MISSING_PAUSES_MS : [])]) {
    if (pause) await sleep(pause);
    try {
      const bytes = await api.download(path, call, readAhead);
      if (bytes) return bytes;
    } catch (error) {
      if (!isTrouble(error, 'gone')) throw error;
      if (error.status === 410) return 'expired';
    }
  }
  return isRecent ? 'late' : 'expired';
}

export function withLog(job: RemoteJob, log: Log, reports: Content[]): JobInput {
  // Some cancelled jobs never get a log, and no answer should wait for one.
  if (log === 'late' && job.status === 'cancelled') return withoutLog(job);
  if (log === 'late') throw new ProviderError('down', `The log of job ${job.id} of ${job.repo} is not there yet.`);
  const input = { ...withoutLog(job), reports };
  return log === 'expired'
    ? { ...input, expired: true }
    : { ...input, log: [contentOf(input.origin.file, -1, () => log)] };
}
