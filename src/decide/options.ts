import { join } from 'node:path';
import { DailyBudget, type SharedSpending } from '../models/budget.ts';
import type { EmbeddingSource } from '../models/embedding-files.ts';
import type { Billing } from '../models/model.ts';
import type { Prices } from '../models/prices.ts';
import type { AskPerson } from './climb.ts';
import { decisionsFolder, defaultDataFolder, formatOf } from './folder.ts';
import type { TierSpec } from './tiers/hosted.ts';

/** A tier that isn't named is skipped, so with no options nothing is sent anywhere and nothing is spent. */
export interface CascadeOptions {
  decider?: TierSpec | undefined;
  cheap?: TierSpec | undefined;
  frontier?: TierSpec | undefined;
  person?: AskPerson | undefined;
  /** The local tier's sentence encoder. */
  embedding?: EmbeddingSource | undefined;
  /** The data folder. By default, the one that the `culprit` command uses. */
  data?: string | undefined;
  /** The cap on each UTC day's spending, shared by all that use the data folder. */
  dayUsd?: number | undefined;
  /** Extends that cap to other machines. */
  sharedSpending?: SharedSpending | undefined;
  prices?: Prices | undefined;
  /** The share of confident answers that a higher tier checks. */
  auditShare?: number | undefined;
  /** Whether to refit a question in the background once enough has been learnt. True by default. */
  refit?: boolean | undefined;
  /** Hears of what is off, such as the embedding model. By default it goes to standard error. */
  onNotice?: ((message: string) => void) | undefined;
}

export const CASCADE_OPTIONS = [
  'decider',
  'cheap',
  'frontier',
  'person',
  'embedding',
  'data',
  'dayUsd',
  'sharedSpending',
  'prices',
  'auditShare',
  'refit',
  'onNotice',
] as const satisfies (keyof CascadeOptions)[];

export function folderOf({ data = defaultDataFolder() }: CascadeOptions): string {
  formatOf(data);
  return decisionsFolder(data);
}

export const billingOf = (options: CascadeOptions): Billing => ({
  budget: new DailyBudget(join(folderOf(options), 'spend'), options.dayUsd, options.sharedSpending),
  prices: options.prices,
});
