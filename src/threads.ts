import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { TransferListItem } from 'node:worker_threads';
import type { Tinypool } from 'tinypool';

/** With more, the inserts and Postgres are what a run waits for. */
export const THREADS = Math.min(availableParallelism(), 6);
const IDLE_MS = 10_000;

let pool: Promise<Tinypool> | undefined;

async function openPool(): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  return new Tinypool({
    filename: createRequire(import.meta.url).resolve('#thread'),
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: IDLE_MS,
  });
}

/** Calls a function that app/thread.ts exports, on another core. The threads start on first use. */
export async function onThread<Work extends (task: never) => unknown>(
  name: string,
  task: Parameters<Work>[0],
  transferList: TransferListItem[] = [],
): Promise<Awaited<ReturnType<Work>>> {
  pool ??= openPool();
  return (await pool).run(task, { name, transferList });
}
