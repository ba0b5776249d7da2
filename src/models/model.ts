import { setTimeout as sleep } from 'node:timers/promises';
import type { LanguageModelUsage } from 'ai';
import type { DailyBudget, Settle } from './budget.ts';
import { failureOf, ModelFailure } from './failure.ts';
import { Health } from './health.ts';
import { CAUTIOUS_PRICE, NO_TOKENS, type Price, type Prices, priceOf, type Tokens, usdOf } from './prices.ts';
import { type ChatClient, connect, type DeciderClient, type ModelSpec, nameOf } from './providers.ts';
import type { Purse } from './purse.ts';

const MAX_TRIES = 3;
const FIRST_BACK_OFF_MS = 100;
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|Connect Timeout|bad port/;
/** The estimate is three bytes to a token, and a token is at least one. Providers add some framing of their own. */
const [MOST_OVER_ESTIMATE, FRAMING_TOKENS] = [3, 500];

export type Usage = Partial<Pick<LanguageModelUsage, 'inputTokens' | 'outputTokens' | 'inputTokenDetails'>>;

/** One request, as it goes on the bill. */
export interface Call extends Tokens {
  model: string;
  /** Null if the price or the number of tokens is unknown. */
  usd: number | null;
  ms: number;
  error?: string;
}

/** What a caller allows a model, and how it hears of each request. */
export interface Allowance {
  /** A time on the clock of `performance.now()`. */
  until: number;
  signal?: AbortSignal | undefined;
  purse?: Purse | undefined;
  onCall(call: Call): void;
}

export interface Request<Client, Result> extends Allowance {
  /** An estimate of its input, and its limit on output. */
  most: Pick<Tokens, 'inputTokens' | 'outputTokens'>;
  send(client: Client, signal: AbortSignal): PromiseLike<Result>;
}

export interface Billing {
  budget: DailyBudget;
  prices?: Prices | undefined;
}

function tokensOf(usage: Usage | undefined): Tokens | undefined {
  if (!(usage?.inputTokens && usage.inputTokens > 0)) return undefined;
  return {
    inputTokens: usage.inputTokens,
    outputTokens: Math.max(0, usage.outputTokens ?? 0),
    cacheReadTokens: usage.inputTokenDetails?.cacheReadTokens ?? 0,
    cacheWriteTokens: usage.inputTokenDetails?.cacheWriteTokens ?? 0,
  };
}

/** Ends when the signal fires, even if `work` takes no notice of it. */
export function raceAbort<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}

/** A hosted model. Every request to it is priced, held to the budget and the deadline, and retried where that may help. */
export class Model<Client extends ChatClient | DeciderClient> {
  readonly spec: ModelSpec;
  readonly provider: string;
  readonly name: string;
  readonly #budget: DailyBudget;
  readonly #price: Price | undefined;
  readonly #timeoutMs: number;
  #client: Promise<Client> | undefined;
  readonly #health = new Health();

  constructor(spec: ModelSpec, { budget, prices }: Billing, usualTimeoutMs: number) {
    this.spec = spec;
    ({ provider: this.provider, name: this.name } = nameOf(spec));
    this.#budget = budget;
    this.#price = priceOf(this.name, prices);
    this.#timeoutMs = spec.timeoutMs ?? usualTimeoutMs;
  }

  /** Settings for the AI SDK. Of Anthropic's models, only Haiku can do without thinking. */
  get leastThinking(): { reasoning?: 'none' | 'low' } {
    return this.provider === 'anthropic' ? { reasoning: /haiku/.test(this.name) ? 'none' : 'low' } : {};
  }

  /** Throws only `ModelFailure`. */
  async call<Result extends { usage: Usage }>(request: Request<Client, Result>): Promise<Result> {
    const started = performance.now();
    const allowedMs = Math.min(this.#timeoutMs, request.until - started);
    this.#health.check(allowedMs);
    for (let tries = 1; ; tries++) {
      try {
        const result = await this.#send(request);
        this.#health.succeeded();
        return result;
      } catch (error) {
        const failure = failureOf(error);
        const pause = failure.retryAfterMs ?? FIRST_BACK_OFF_MS * 4 ** (tries - 1) * (1 + Math.random());
        const hasTime = pause < Math.min(this.#timeoutMs, request.until - performance.now());
        if (failure.kind !== 'busy' || tries === MAX_TRIES || !hasTime) {
          this.#health.failed(failure, { started, allowedMs });
          throw failure;
        }
        await sleep(pause, undefined, { signal: request.signal }).catch(() => undefined);
      }
    }
  }

  async #reserve(most: number, { purse, until }: Allowance): Promise<Settle> {
    const settleWork = purse?.reserve(most);
    if (purse && !settleWork) throw new ModelFailure('spent', `its cap of $${purse.usd} leaves no room`);
    const settleDay = await this.#budget.reserve(most, until).catch((error) => {
      settleWork?.(0);
      throw error instanceof ModelFailure
        ? error
        : new ModelFailure('skipped', `its cost could not be noted: ${error.message}`);
    });
    const settle: Settle = (usd) => {
      settleWork?.(usd);
      settleDay?.(usd);
    };
    if (settleDay) return settle;
    settle(0);
    throw new ModelFailure('skipped', `the day's cap of $${this.#budget.dayUsd} leaves no room`);
  }

  async #send<Result extends { usage: Usage }>(request: Request<Client, Result>): Promise<Result> {
    this.#client ??= connect(this.spec) as Promise<Client>;
    const client = await this.#client.catch(({ message }: Error) => {
      throw new ModelFailure('off', message);
    });
    const charged = this.#price ?? CAUTIOUS_PRICE;
    const inputTokens = request.most.inputTokens * MOST_OVER_ESTIMATE + FRAMING_TOKENS;
    const most = usdOf({ ...NO_TOKENS, ...request.most, inputTokens, cacheWriteTokens: inputTokens }, charged);
    const settle = await this.#reserve(most, request);
    const started = performance.now();
    const timeoutMs = Math.floor(Math.min(this.#timeoutMs, request.until - started));
    if (timeoutMs <= 0 || request.signal?.aborted) {
      settle(0);
      throw new ModelFailure('skipped', 'no time was left');
    }

    const bill = (usage: Usage | undefined, failure?: ModelFailure, wasServed = true): void => {
      const tokens = tokensOf(usage) ?? (wasServed && most > 0 ? undefined : NO_TOKENS);
      // A request that may have been served, but reported no usage, is charged against the cap in full.
      settle(tokens ? usdOf(tokens, charged) : most);
      const usd = !wasServed ? 0 : tokens && this.#price ? usdOf(tokens, this.#price) : null;
      const ms = Math.round(performance.now() - started);
      request.onCall({
        model: this.name,
        ...(tokens ?? NO_TOKENS),
        usd,
        ms,
        ...(failure && { error: failure.message }),
      });
    };
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new ModelFailure('slow', 'no answer in time')), timeoutMs);
    const signal = request.signal ? AbortSignal.any([timeout.signal, request.signal]) : timeout.signal;
    let result: Result;
    try {
      result = await raceAbort(request.send(client, signal), signal);
    } catch (error) {
      const failure = failureOf(signal.aborted ? signal.reason : error);
      const { usage, statusCode = 0 } = (error ?? {}) as { usage?: Usage; statusCode?: number };
      bill(usage, failure, statusCode < 400 && !NEVER_CONNECTED.test(failure.message));
      throw failure;
    } finally {
      clearTimeout(timer);
    }
    bill(result.usage);
    return result;
  }
}
