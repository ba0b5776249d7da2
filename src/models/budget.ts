import { join } from 'node:path';
import { LineFile, today } from './line-file.ts';

export const DEFAULT_DAY_USD = 10;

/** Replaces a reservation with what the call really cost. */
export type Settle = (usd: number) => void;

/**
 * A cap on each UTC day's spending, shared by all processes that use the folder. A call's greatest possible cost is
 * written down before the total is read, so calls that start together can't each take the last of it.
 */
export class DailyBudget {
  readonly dayUsd: number;
  readonly #folder: string;
  #ledger: { day: string; file: LineFile<[usd: number]>; spent: number } | undefined;

  constructor(folder: string, dayUsd = DEFAULT_DAY_USD) {
    if (!(dayUsd >= 0)) throw new RangeError(`The daily cap must be a number of dollars, not ${dayUsd}.`);
    this.#folder = folder;
    this.dayUsd = dayUsd;
  }

  /** Gives nothing if the cap leaves no room. */
  reserve(usd: number): Settle | undefined {
    if (usd === 0) return () => {};
    const day = today();
    if (this.#ledger?.day !== day)
      this.#ledger = { day, file: new LineFile(join(this.#folder, `${day}.jsonl`)), spent: 0 };
    const ledger = this.#ledger;
    const settle: Settle = (actual) => ledger.file.append([[actual - usd]]);
    ledger.file.append([[usd]]);
    for (const rows of ledger.file.newRows()) for (const [amount] of rows) ledger.spent += amount;
    if (ledger.spent <= this.dayUsd) return settle;
    settle(0);
    return undefined;
  }
}
