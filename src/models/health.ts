import { ModelFailure } from './failure.ts';

const FAILURES_UNTIL_DOWN = 3;
const DOWN_MS = 30_000;
const MAX_DOWN_MS = 600_000;

/** Keeps callers from waiting on a model that keeps failing. */
export class Health {
  #failures = 0;
  #lastFailure = -1;
  /** It is skipped only by calls that allow it no longer than `slowerThanMs`. */
  #down = { until: 0, why: '', slowerThanMs: 0 };

  check(allowedMs: number): void {
    const { until, why, slowerThanMs } = this.#down;
    if (performance.now() < until && allowedMs <= slowerThanMs)
      throw new ModelFailure('skipped', `skipped for now, after: ${why}`);
  }

  succeeded(): void {
    this.#failures = 0;
  }

  failed({ kind, message, retryAfterMs = 0 }: ModelFailure, call: { started: number; allowedMs: number }): void {
    if (kind === 'unusable' || kind === 'skipped' || kind === 'spent') return;
    // Calls that were under way together fail for one reason, and count once.
    if (call.started > this.#lastFailure) [this.#failures, this.#lastFailure] = [this.#failures + 1, performance.now()];
    const isDown = this.#failures >= FAILURES_UNTIL_DOWN || kind === 'off';
    const until = performance.now() + Math.min(MAX_DOWN_MS, Math.max(retryAfterMs, isDown ? DOWN_MS : 0));
    const slowerThanMs = kind === 'slow' ? call.allowedMs * 1.5 : Number.POSITIVE_INFINITY;
    if (until > this.#down.until) this.#down = { until, why: message, slowerThanMs };
  }
}
