/** GitHub gives no more than this for a filtered list of runs. */
const RESULT_CAP = 1000;

/**
 * Gets past the cap by ending each next window where the last one was cut off. Unlike halving, it fetches no page that
 * it throws away. `list` gives the pages of what was created up to and in the second of `until`, newest first.
 */
export async function* pastTheCap<Item extends { id: string; created_at: number }>(
  list: (until: number | undefined) => AsyncIterable<Item[]>,
  since: number,
  cap = RESULT_CAP,
): AsyncGenerator<Item[]> {
  const seen = new Set<string>();
  let until: number | undefined;
  do {
    let [count, oldest] = [0, Infinity];
    for await (const page of list(until)) {
      const fresh = page.filter((item) => item.created_at >= since && !seen.has(item.id));
      for (const item of fresh) seen.add(item.id);
      if (fresh.length > 0) yield fresh;
      count += page.length;
      oldest = Math.min(oldest, ...page.map((item) => item.created_at));
      if (count >= cap || oldest < since) break;
    }
    if (count < cap) return;
    // No filter can part the runs of one second, so a window that holds nothing else is stepped over.
    until = until !== undefined && oldest >= until ? until - 1000 : oldest;
  } while (until >= since);
}
