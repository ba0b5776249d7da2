/** Keeps the values that were used last, each for a limited time. */
export class Recent<Value> {
  readonly #entries = new Map<string, { value: Value; time: number }>();
  readonly #size: number;
  readonly #lifeMs: number;

  constructor(size: number, lifeMs = Infinity) {
    this.#size = size;
    this.#lifeMs = lifeMs;
  }

  /** A value that was set before `notBefore` counts as missing. */
  get(key: string, notBefore = 0): Value | undefined {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    if (!entry || entry.time < Math.max(notBefore, Date.now() - this.#lifeMs)) return undefined;
    this.#entries.set(key, entry);
    return entry.value;
  }

  set(key: string, value: Value): void {
    this.#entries.delete(key);
    this.#entries.set(key, { value, time: Date.now() });
    if (this.#entries.size > this.#size) this.#entries.delete(this.#entries.keys().next().value as string);
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }
}

/** Callers that ask at once share one call. A failure is not kept. */
export class Lookups<Value> extends Recent<Promise<Value>> {
  load(key: string, fetch: () => Promise<Value>, notBefore = 0): Promise<Value> {
    const known = this.get(key, notBefore);
    if (known) return known;
    const loading = fetch();
    this.set(key, loading);
    loading.catch(() => this.get(key) === loading && this.delete(key));
    return loading;
  }
}
