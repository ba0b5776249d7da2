import { createHash } from 'node:crypto';
import { Semaphore } from 'async-mutex';
import { Recent } from './cache.ts';

/** Well under GitHub's 100, which counts the user's other tools too. */
const CALLS_AT_ONCE = 24;
/** GitHub asks for this, and it is GitLab's limit for notes. */
const WRITE_GAP_MS = 1000;
const UNSTATED_PAUSE_MS = 60_000;
const SHORTEST_PAUSE_MS = 1000;

function numberIn(headers: Headers, name: string): number | undefined {
  const value = Number(headers.get(`x-${name}`) ?? headers.get(name) ?? Number.NaN);
  return Number.isFinite(value) ? value : undefined;
}

/** What is left of one credential's rate limit. */
export class Limits {
  static readonly #shared = new Recent<Limits>(1000);
  readonly turns = new Semaphore(CALLS_AT_ONCE);
  #window = { limit: 0, remaining: Infinity, reset: 0 };
  #pausedUntil = 0;
  #nextWrite = 0;
  #underWay = 0;

  static of(credential: string): Limits {
    const key = createHash('sha256').update(credential).digest('hex');
    const limits = Limits.#shared.get(key) ?? new Limits();
    Limits.#shared.set(key, limits);
    return limits;
  }

  /** Until when no call may be made, if this share of the limit is to be left. */
  blocked(reserve: number): { until: number; byReserve: boolean } | undefined {
    const { limit, remaining, reset } = this.#window;
    const spentUntil = remaining - this.#underWay <= Math.floor(limit * reserve) ? reset : 0;
    const until = Math.max(spentUntil, this.#pausedUntil);
    return until > Date.now() ? { until, byReserve: until === spentUntil && remaining > 0 } : undefined;
  }

  /** Books a write, and gives the time to wait for it. */
  writeDelay(): number {
    const at = Math.max(Date.now(), this.#nextWrite);
    this.#nextWrite = at + WRITE_GAP_MS;
    return at - Date.now();
  }

  /** Counts a call from when it is sent, so that calls which start together can't each take the last one. */
  async spend<Sent extends { response: Response }>(send: () => Promise<Sent>): Promise<Sent> {
    this.#underWay++;
    const sent = await send().finally(() => this.#underWay--);
    this.#note(sent.response.headers);
    return sent;
  }

  #note(headers: Headers): void {
    const [limit, remaining, seconds] = ['limit', 'remaining', 'reset'].map((name) =>
      numberIn(headers, `ratelimit-${name}`),
    );
    if (limit === undefined || remaining === undefined || seconds === undefined) return;
    if ((headers.get('x-ratelimit-resource') ?? 'core') !== 'core') return;
    const reset = seconds * 1000;
    // Replies overtake each other, and within a window the count only falls.
    const least = reset === this.#window.reset ? Math.min(remaining, this.#window.remaining) : remaining;
    this.#window = { limit, remaining: least, reset };
  }

  /** Whether a refusal was for the rate limit, since a missing permission is a 403 too. If so, all calls pause. */
  noteRefusal({ status, headers }: Response, message: string, earlierRefusals: number): boolean {
    const after = numberIn(headers, 'retry-after');
    const isSpent = numberIn(headers, 'ratelimit-remaining') === 0;
    const saysSo = after !== undefined || isSpent || /rate limit|abuse/i.test(message);
    if (status !== 429 && !(status === 403 && saysSo)) return false;
    const reset = isSpent ? numberIn(headers, 'ratelimit-reset') : undefined;
    const untilReset = reset === undefined ? undefined : Math.max(SHORTEST_PAUSE_MS, reset * 1000 - Date.now());
    const pause = after === undefined ? (untilReset ?? UNSTATED_PAUSE_MS * 2 ** earlierRefusals) : after * 1000;
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + pause);
    return true;
  }
}
