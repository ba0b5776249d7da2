import { Queue } from '../../store/queue.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines } from '../output.ts';
import { table } from '../render/layout.ts';
import { bold, dim, minute, nextStep, plural } from '../render/style.ts';
import { hang } from '../render/wrap.ts';
import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

function withQueue<T>(flags: GlobalFlags, work: (queue: Queue) => Promise<T>): Promise<T> {
  return withStore(flags, 'queue', async (store) => {
    const queue = await Queue.open(await store.postgres());
    return work(queue).finally(() => queue.stop());
  });
}

export async function list(flags: GlobalFlags): Promise<void> {
  const { queues, deadLetters } = await withQueue(flags, (queue) => queue.report());
  if (flags.json)
    return printJson([{ queues, deadLetters: deadLetters.map((dead) => ({ ...dead, time: new Date(dead.time) })) }]);
  await printLines([
    ...table(
      ['queue', 'waiting', 'running'],
      queues.map(({ queue, waiting, running }) => [queue, waiting, running]),
    ),
    ...deadLetters.flatMap(({ queue, why, tasks, time }) => [
      '',
      `${bold(plural(tasks, 'dead letter'))} ${dim(`from ${queue}, the latest at ${minute(time)} UTC`)}`,
      ...hang('  ', why),
    ]),
    '',
    deadLetters.length > 0 ? nextStep(suggester(flags)('queue', 'retry')) : 'No dead letters.',
  ]);
}

const tellOf = (flags: GlobalFlags, what: string, tasks: number): Promise<void> =>
  flags.json ? printJson([{ tasks }]) : printLines([`${what} ${plural(tasks, 'dead letter')}.`]);

export const retry = async (flags: GlobalFlags): Promise<void> =>
  tellOf(flags, 'Put back', await withQueue(flags, (queue) => queue.retryDead()));

export const clear = async (flags: GlobalFlags): Promise<void> =>
  tellOf(flags, 'Dropped', await withQueue(flags, (queue) => queue.clearDead()));
