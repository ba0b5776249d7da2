import { copyStore, type Moved } from '../store/move.ts';
import { Queue } from '../store/queue.ts';
import type { Store } from '../store/store.ts';
import { Refusal } from './errors.ts';

/** Puts a data folder's history and unfinished webhooks onto servers. The folder stays as it is. */
export async function moveToServers(from: Store, to: Store): Promise<Moved> {
  if (from.role === 'guest') throw new Refusal('Stop culprit serve first, so that nothing changes during the move.');
  const source = await from.postgres();
  if ((await source.query('SELECT FROM jobs LIMIT 1')).length === 0)
    throw new Refusal(`${from.folder} holds no jobs. Name the data folder with --data.`);
  const moved = await copyStore(from, to);
  const [old, fresh] = [await Queue.open(source), await Queue.open(await to.postgres())];
  try {
    await fresh.add('collect', await old.unfinishedWebhooks());
  } finally {
    await Promise.all([old.stop(), fresh.stop()]);
  }
  return moved;
}
