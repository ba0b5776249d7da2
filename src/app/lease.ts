import type { Store } from '../store/store.ts';

const IDLE_MS = 1000;

export interface Lease {
  use<T>(work: (store: Store) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

/** For a long-lived command: takes the data folder for each piece of work in turn, and lets go of it when idle. */
export function leaseOf(open: () => Promise<Store>): Lease {
  let store: Store | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let idle: NodeJS.Timeout | undefined;
  const inTurn = <T>(step: () => Promise<T>): Promise<T> => {
    const done = queue.then(step);
    queue = done.catch(() => undefined);
    return done;
  };
  const close = (): Promise<void> =>
    inTurn(async () => {
      clearTimeout(idle);
      const held = store;
      store = undefined;
      await held?.close();
    });
  const use: Lease['use'] = (work) =>
    inTurn(async () => {
      clearTimeout(idle);
      store ??= await open();
      return work(store).finally(() => {
        idle = setTimeout(close, IDLE_MS);
      });
    });
  return { use, close };
}
