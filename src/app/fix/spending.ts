import type { SharedSpending } from '../../models/budget.ts';
import { ModelFailure } from '../../models/failure.ts';

/** Holds every call of one fix to its cap, those of the five decisions too, and adds them up. */
export class FixBudget implements SharedSpending {
  #spent = 0;
  readonly #usd: number;
  readonly #wider: SharedSpending | undefined;

  constructor(usd: number, wider: SharedSpending | undefined) {
    this.#usd = usd;
    this.#wider = wider;
  }

  /** A model of unknown price counts at the cautious one. */
  get spent(): number {
    return Math.max(0, Number(this.#spent.toFixed(6)));
  }

  async add(day: string, usd: number, cap?: number): Promise<boolean> {
    if (cap !== undefined && this.#spent + usd > this.#usd)
      throw new ModelFailure('spent', `the fix's cap of $${this.#usd} leaves no room`);
    this.#spent += usd;
    const hasRoom = (await this.#wider?.add(day, usd, cap).catch(() => false)) ?? true;
    if (!hasRoom && cap !== undefined) this.#spent -= usd;
    return hasRoom;
  }
}
