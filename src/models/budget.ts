import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LineFile, today } from './line-file.ts';

const DEFAULT_DAY_USD = 10;
const POLL_MS = 20;

/** Replaces a reservation with what the call really cost. */
export type Settle = (usd: number) => void;

/** A total that processes with no folder in common can share. */
export interface SharedSpending {
  /** Adds to a day's total and says so, unless that would take it past `cap`. */
  add(day: string, usd: number, cap?: number): Promise<boolean>;
}

/**
 * A cap on each UTC day's spending, shared by all processes that use the folder. A call's greatest possible cost is
 * written down before the total is read, so calls that start together can't each take the last of it.
 */
export class DailyBudget {
  readonly dayUsd: number;
  readonly #folder: string;
  readonly #shared: SharedSpending | undefined;
  #inFlight = 0;
  #ledger: { day: string; file: LineFile<[usd: number]>; spent: number } | undefined;

  constructor(folder: string, dayUsd = DEFAULT_DAY_USD, shared?: SharedSpending) {
    if (!(dayUsd >= 0)) throw new RangeError(`The daily cap must be a number of dollars, not ${dayUsd}.`);
    this.#folder = folder;
    this.#shared = shared;
    this.dayUsd = dayUsd;
  }

  /** Gives nothing if the cap leaves no room. Where only this budget's own calls in flight are in the way, it waits for them. */
  async reserve(usd: number, until: number): Promise<Settle | undefined> {
    if (usd === 0) return () => {};
    const day = today();
    if (this.#ledger?.day !== day)
      this.#ledger = { day, file: new LineFile(join(this.#folder, `${day}.jsonl`)), spent: 0 };
    const ledger = this.#ledger;
    const spent = (): number => {
      for (const rows of ledger.file.newRows()) for (const [amount] of rows) ledger.spent += amount;
      return ledger.spent;
    };
    while (spent() + usd > this.dayUsd) {
      if (ledger.spent - this.#inFlight + usd > this.dayUsd || performance.now() + POLL_MS > until) return undefined;
      await sleep(POLL_MS);
    }
    ledger.file.append([[usd]]);
    this.#inFlight += usd;
    const settle: Settle = (actual) => {
      this.#inFlight -= usd;
      ledger.file.append([[actual - usd]]);
    };
    const shared = this.#shared;
    let hasRoom = false;
    try {
      hasRoom = spent() <= this.dayUsd && ((await shared?.add(day, usd, this.dayUsd)) ?? true);
    } finally {
      if (!hasRoom) settle(0);
    }
    if (!hasRoom) return undefined;
    return (actual) => {
      settle(actual);
      // If this is lost the reservation stands, which errs toward spending less.
      shared?.add(day, actual - usd).catch(() => {});
    };
  }
}
