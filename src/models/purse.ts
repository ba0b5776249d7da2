import type { Settle } from './budget.ts';

/** A cap on what one piece of work may spend. */
export class Purse {
  readonly usd: number;
  #taken: number;

  constructor(usd: number, spent = 0) {
    this.usd = usd;
    this.#taken = spent;
  }

  /** Gives nothing if the cap leaves no room. */
  reserve(most: number): Settle | undefined {
    if (most > 0 && this.#taken + most > this.usd) return undefined;
    this.#taken += most;
    return (actual) => {
      this.#taken += actual - most;
    };
  }
}
