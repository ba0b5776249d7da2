import { setImmediate } from 'node:timers/promises';
import type { ProviderEvent } from '../../sources/providers/provider.ts';
import type { Queue } from '../../store/queue.ts';

/** Gives a function that ends once its events are stored. Those that come together share one insert. */
export function inboxOf(queue: Queue): (events: ProviderEvent[]) => Promise<void> {
  let gathering: { events: ProviderEvent[]; stored: Promise<void> } | undefined;
  let previous: Promise<unknown> = Promise.resolve();
  return (events) => {
    if (!gathering) {
      const batch: ProviderEvent[] = [];
      const stored = previous.then(async () => {
        await setImmediate();
        gathering = undefined;
        await queue.add(
          'collect',
          batch.map((data) => ({ data })),
        );
      });
      gathering = { events: batch, stored };
      previous = stored.catch(() => {});
    }
    gathering.events.push(...events);
    return gathering.stored;
  };
}
