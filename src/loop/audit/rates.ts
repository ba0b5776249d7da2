import { calcPrice } from '@pydantic/genai-prices';
import { type Price, type Prices, priceOf, type Tokens, usdOf } from '../../models/prices.ts';

/** A write to the one-hour cache costs this many times the input price. */
const HOUR_WRITE_FACTOR = 2;

type Listed = number | { base: number; tiers: { start: number; price: number }[] } | undefined;

export interface Usage {
  model: string;
  tokens: Tokens;
  hourWriteTokens?: number;
}

/** Prices for whatever model an agent may have used: the user's and ours first, then those that genai-prices ships. */
export class Rates {
  readonly #added: Prices | undefined;
  readonly #listed = new Map<string, Record<string, Listed> | undefined>();

  constructor(added?: Prices) {
    this.#added = added;
  }

  of({ model, tokens }: Usage): Price | undefined {
    const own = priceOf(model, this.#added);
    if (own || !model) return own;
    if (!this.#listed.has(model))
      this.#listed.set(model, calcPrice({}, model)?.model_price as Record<string, Listed> | undefined);
    const [input, output, cacheRead, cacheWrite] = ['input', 'output', 'cache_read', 'cache_write'].map((kind) => {
      const rate = this.#listed.get(model)?.[`${kind}_mtok`];
      return typeof rate === 'object'
        ? (rate.tiers.findLast(({ start }) => tokens.inputTokens > start)?.price ?? rate.base)
        : rate;
    });
    return input === undefined || output === undefined ? undefined : { input, output, cacheRead, cacheWrite };
  }

  usd(usage: Usage): number | null {
    const price = this.of(usage);
    if (!price) return null;
    const surcharge = HOUR_WRITE_FACTOR * price.input - (price.cacheWrite ?? price.input);
    return usdOf(usage.tokens, price) + ((usage.hourWriteTokens ?? 0) * surcharge) / 1e6;
  }
}
