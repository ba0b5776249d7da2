export type Vector = Float32Array;

/** The dot product of `a` with the row of `b` that starts at `offset`. For unit vectors, that is their cosine. */
export function dot(a: Vector, b: Vector, offset = 0): number {
  let [even, odd] = [0, 0];
  let i = 0;
  // Two sums let the processor overlap the additions.
  for (; i + 1 < a.length; i += 2) {
    even += (a[i] as number) * (b[offset + i] as number);
    odd += (a[i + 1] as number) * (b[offset + i + 1] as number);
  }
  return even + odd + (i < a.length ? (a[i] as number) * (b[offset + i] as number) : 0);
}

/** Adds `scale` times `a` to the row of `target` that starts at `offset`. */
export function addScaled(target: Vector, a: Vector, scale: number, offset = 0): void {
  for (let i = 0; i < a.length; i++) target[offset + i] = (target[offset + i] as number) + scale * (a[i] as number);
}

export function toUnit(vector: Vector): Vector {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}
