/** US dollars for a million tokens. A cache price that is left out is taken to be that of input. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
  /** Every token costs `factor` times as much once the prompt passes `tokens`. */
  longPrompt?: { tokens: number; factor: number } | undefined;
}

export interface Tokens {
  /** Includes those read from and written to the cache. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

export const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

/** List prices of January 2027, with writes to the five-minute cache. */
const PRICES = new Map<string, Price>([
  ['claude-opus-5-6', { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 }],
  ['claude-sonnet-5-6', { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 }],
  [
    'claude-haiku-5-5',
    { input: 0.1, output: 0.5, cacheWrite: 0.125, cacheRead: 0.01, longPrompt: { tokens: 100_000, factor: 5 } },
  ],
  ['claude-opus-4-6', { input: 5, output: 25, cacheWrite: 6.25, cacheRead: 0.5 }],
  ['claude-haiku-4-5', { input: 1, output: 5, cacheWrite: 1.25, cacheRead: 0.1 }],
  ['jev-1.13.0', { input: 0.042, output: 0 }],
  ['jev-1.14.0', { input: 0.042, output: 0 }],
]);

/** What a model of unknown price is charged against a cap: more than any in the table. */
export const CAUTIOUS_PRICE: Price = { input: 15, output: 75, cacheWrite: 18.75 };

export type Prices = Readonly<Record<string, Price>>;

export function priceOf(model: string, added: Prices = {}): Price | undefined {
  const names = [model, model.replace(/-\d{8}$/, '')];
  return names.map((name) => (Object.hasOwn(added, name) ? added[name] : PRICES.get(name))).find(Boolean);
}

export function usdOf(tokens: Tokens, price: Price): number {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = tokens;
  const { input, output, cacheRead = input, cacheWrite = input, longPrompt } = price;
  const uncached = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
  const sum = uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite + outputTokens * output;
  return (sum * (longPrompt && inputTokens > longPrompt.tokens ? longPrompt.factor : 1)) / 1e6;
}

/** Errs high: English prose runs at four bytes a token, and logs and code at about three. */
export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 3);
