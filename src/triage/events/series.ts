/** Counts over time. Only the buckets that have events are held, so a gap or a stray date costs nothing. */
export class Series {
  /** In milliseconds. */
  readonly width: number;
  /** By time divided by width, in order. */
  readonly counts: Map<number, number>;
  readonly total: number;

  constructor(width: number, counts: Iterable<[bucket: number, count: number]>) {
    const sums = new Map<number, number>();
    for (const [bucket, count] of counts) sums.set(bucket, (sums.get(bucket) ?? 0) + count);
    this.width = width;
    this.counts = new Map([...sums].sort(([a], [b]) => a - b));
    this.total = [...sums.values()].reduce((sum, count) => sum + count, 0);
  }

  at(bucket: number): number {
    return this.counts.get(bucket) ?? 0;
  }

  /** When each bucket with events begins. */
  get times(): number[] {
    return Array.from(this.counts.keys(), (bucket) => bucket * this.width);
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
    let sum = 0;
    for (const [bucket, count] of this.counts) {
      if (bucket * this.width >= time) break;
      sum += count;
    }
    return sum;
  }

  /** When the bucket begins that holds the event of this rank. */
  timeOf(rank: number): number {
    let sum = 0;
    for (const [bucket, count] of this.counts) {
      sum += count;
      if (sum >= rank) return bucket * this.width;
    }
    return Number.POSITIVE_INFINITY;
  }
}
