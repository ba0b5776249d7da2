/** The position of the first of these rising numbers that is `least` or more. */
function firstReaching(numbers: number[], least: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] as number) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Counts over time. Only the buckets that have events are held, so a gap or a stray date costs nothing. */
export class Series {
  /** In milliseconds. */
  readonly width: number;
  /** By time divided by width, in order. */
  readonly counts: Map<number, number>;
  /** When each bucket with events begins. */
  readonly times: number[];
  readonly start: number;
  readonly total: number;
  readonly #sums: number[];

  constructor(width: number, counts: Iterable<[bucket: number, count: number]>) {
    const sums = new Map<number, number>();
    for (const [bucket, count] of counts) sums.set(bucket, (sums.get(bucket) ?? 0) + count);
    this.width = width;
    this.counts = new Map([...sums].sort(([a], [b]) => a - b));
    this.times = Array.from(this.counts.keys(), (bucket) => bucket * width);
    this.#sums = [];
    for (const count of this.counts.values()) this.#sums.push((this.#sums.at(-1) ?? 0) + count);
    this.start = this.timeOf(1);
    this.total = this.#sums.at(-1) ?? 0;
  }

  at(bucket: number): number {
    return this.counts.get(bucket) ?? 0;
  }

  /** `width` is a multiple of its own. */
  widened(width: number): Series {
    if (width === this.width) return this;
    const factor = width / this.width;
    return new Series(
      width,
      Array.from(this.counts, ([bucket, count]) => [Math.floor(bucket / factor), count]),
    );
  }

  /** How many events lie in the buckets that begin before `time`. */
  before(time: number): number {
    return this.#sums[firstReaching(this.times, time) - 1] ?? 0;
  }

  /** When the bucket begins that holds the event of this rank. */
  timeOf(rank: number): number {
    return this.times[firstReaching(this.#sums, rank)] ?? Number.POSITIVE_INFINITY;
  }
}
