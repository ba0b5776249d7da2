/** Merges lists that are each newest first, and fetches a page only when what is at hand may no longer be the newest. */
export async function* newestFirst<Item extends { created_at: number }>(
  lists: AsyncIterable<Item[]>[],
): AsyncGenerator<Item[]> {
  const open = new Set(lists.map((list) => ({ pages: list[Symbol.asyncIterator](), reached: Infinity })));
  const frontier = (): number => Math.max(...[...open].map(({ reached }) => reached));
  let held: Item[] = [];
  while (open.size > 0) {
    const behind = frontier();
    for (const list of [...open].filter(({ reached }) => reached === behind)) {
      const next = await list.pages.next();
      if (next.done) open.delete(list);
      else {
        held.push(...next.value);
        list.reached = Math.min(list.reached, ...next.value.map((item) => item.created_at));
      }
    }
    const safe = frontier();
    const ready = held.filter((item) => item.created_at >= safe).sort((a, b) => b.created_at - a.created_at);
    held = held.filter((item) => item.created_at < safe);
    if (ready.length > 0) yield ready;
  }
}
