import { createHash } from 'node:crypto';

/** Random numbers that depend on `seed` alone, so that every machine writes the same incident. */
export function seeded(seed) {
  let draws = 0;
  const fraction = () => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    fraction,
    chance: (probability) => fraction() < probability,
    integer: (low, high) => low + Math.floor(fraction() * (high - low + 1)),
    shuffled: (items) =>
      items
        .map((item) => ({ item, order: fraction() }))
        .sort((a, b) => a.order - b.order)
        .map(({ item }) => item),
  };
}
