import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import type { Bytes } from '../../logs/read/decode.ts';
import { Recent } from './cache.ts';
import { Limits } from './limits.ts';
import { type ConnectOptions, isTrouble, ProviderError } from './provider.ts';
import { messageIn, type Purpose, refusalOf, type Wording } from './refusal.ts';
import { exchange, gather, parseJson, type Reply, type Send, sendWith } from './wire.ts';

const RETRY_PAUSES_MS = [200, 800];
const MAX_REFUSALS = 3;
const MAX_REDIRECTS = 5;
const MAX_REPLY_BYTES = 64 * 2 ** 20;
const MAX_TAGGED_REPLIES = 200;
/** Larger replies are reports and diffs, which are asked for once. */
const MAX_TAGGED_BYTES = 4 * 2 ** 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Server extends Wording {
  base: string;
  /** Equal for all who spend one rate limit. */
  account: string;
  send: Send;
}

export interface Call extends Purpose {
  query?: Record<string, string | number | string[] | undefined>;
  method?: 'POST' | 'PATCH' | 'PUT';
  body?: object;
  /** Work can go on without it, so it never waits for the rate limit. */
  optional?: boolean;
  /** Asked for once, so not worth an ETag. */
  once?: boolean;
}

interface Page<Data> {
  data: Data;
  next: URL | undefined;
}

async function retried<Value>(attempt: () => Promise<Value>): Promise<Value> {
  for (const pause of RETRY_PAUSES_MS) {
    try {
      return await attempt();
    } catch (error) {
      if (!isTrouble(error, 'down')) throw error;
      await sleep(pause);
    }
  }
  return attempt();
}

/** Takes only the link's query: a server behind a proxy may name another origin, where the token must not go. */
function nextPage(url: URL, headers: Headers): URL | undefined {
  const link = /<([^<>]+)>; *rel="next"/.exec(headers.get('link') ?? '')?.[1];
  if (!link || !URL.canParse(link, url.href)) return undefined;
  const next = new URL(url);
  next.search = new URL(link, url).search;
  return next.href === url.href ? undefined : next;
}

/** Calls to one server with one credential: limits, retries, redirects, paging and ETags. */
export class Api {
  readonly server: Server;
  readonly #options: ConnectOptions;
  readonly #limits: Limits;
  readonly #tagged = new Recent<Page<unknown> & { etag: string }>(MAX_TAGGED_REPLIES);
  #announced = 0;

  constructor(server: Server, options: ConnectOptions) {
    this.server = server;
    this.#options = options;
    this.#limits = Limits.of(`${server.base} ${server.account}`);
  }

  async get<Data>(path: string, shape: z.ZodType<Data>, call: Call): Promise<Data> {
    return (await this.#page(this.#url(path, call), shape, call)).data;
  }

  async *pages<Data>(path: string, shape: z.ZodType<Data>, call: Call): AsyncGenerator<Data> {
    let url: URL | undefined = this.#url(path, { ...call, query: { ...call.query, per_page: 100 } });
    while (url) {
      const page: Page<Data> = await this.#page(url, shape, call);
      yield page.data;
      url = page.next;
    }
  }

  async all<Item>(path: string, shape: z.ZodType<Item[]>, call: Call, most = Infinity): Promise<Item[]> {
    const items: Item[] = [];
    for await (const page of this.pages(path, shape, call)) if (items.push(...page) >= most) break;
    return items;
  }

  /** A POST that got no answer may have been carried out, so it is not sent again. */
  async write(path: string, call: Call): Promise<void> {
    const attempt = (): Promise<unknown> => this.#write(path, call);
    await (call.method === 'POST' ? attempt() : retried(attempt));
  }

  async create<Data>(path: string, shape: z.ZodType<Data>, call: Call): Promise<Data> {
    const { data } = shape.safeParse(await this.#write(path, { ...call, method: 'POST' }));
    if (data) return data;
    throw new ProviderError('down', `${this.server.title} gave no clear answer when asked to ${call.to}.`);
  }

  /** Each try asks the API again, since its signed links last a minute. */
  download<Value>(path: string, call: Call, read: (bytes: Bytes) => Promise<Value>): Promise<Value> {
    return retried(async () => read((await this.#call(this.#url(path, call), call, { mayLeave: true })).body));
  }

  async #write(path: string, call: Call): Promise<unknown> {
    await sleep(this.#limits.writeDelay());
    return parseJson(await gather((await this.#call(this.#url(path, call), call)).body, MAX_REPLY_BYTES));
  }

  #url(path: string, { query = {} }: Call): URL {
    const url = new URL(this.server.base + path);
    for (const [name, values] of Object.entries(query))
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    return url;
  }

  #page<Data>(url: URL, shape: z.ZodType<Data>, call: Call): Promise<Page<Data>> {
    return retried(async () => {
      const known = this.#tagged.get(url.href);
      const { response, body } = await this.#call(url, call, { etag: known?.etag });
      const bytes = await gather(body, MAX_REPLY_BYTES);
      if (known && response.status === 304) {
        // An equal page may have gained a successor.
        return { data: known.data as Data, next: nextPage(url, response.headers) ?? known.next };
      }
      const parsed = shape.safeParse(parseJson(bytes));
      if (!parsed.success) {
        const what = `${url.host} did not answer as ${this.server.title} does when asked to ${call.to}.`;
        throw call.mustExist
          ? new ProviderError('setup', `${what} Check the server's URL.`)
          : new ProviderError('down', what);
      }
      const page = { data: parsed.data, next: nextPage(url, response.headers) };
      const etag = response.headers.get('etag');
      // A full page with no successor keeps its ETag when one appears.
      const mayHideMore = !page.next && Array.isArray(page.data) && page.data.length >= 100;
      if (etag && !call.once && !mayHideMore && (bytes?.length ?? 0) <= MAX_TAGGED_BYTES)
        this.#tagged.set(url.href, { ...page, etag });
      return page;
    });
  }

  /** Gives a successful reply. Only a download may leave the server, and the credential stays behind. */
  async #call(start: URL, call: Call, { etag, mayLeave }: { etag?: string; mayLeave?: boolean } = {}): Promise<Reply> {
    let url = start;
    let hasLeft = false;
    for (let redirects = 0, refusals = 0; redirects <= MAX_REDIRECTS; ) {
      const reply: Reply = hasLeft
        ? await exchange(sendWith({}), url, { method: 'GET', headers: {} })
        : await this.#send(url, call, etag);
      const { response } = reply;
      const { status, headers } = response;
      if (response.ok || status === 304) return reply;
      const message = messageIn(await gather(reply.body, 2 ** 16));
      const location = status < 400 ? headers.get('location') : null;
      if (location && URL.canParse(location, url.href)) {
        url = new URL(location, url);
        hasLeft ||= url.origin !== start.origin;
        if (hasLeft && !(mayLeave && ['https:', start.protocol].includes(url.protocol)))
          throw new ProviderError('setup', `${start.host} redirects to ${url.origin}. Check the server's URL.`);
        redirects++;
      } else if (hasLeft) {
        const trouble = status === 404 || status === 410 ? 'gone' : 'down';
        throw new ProviderError(trouble, `${url.host} answered ${status} when asked to ${call.to}.`, undefined, status);
      } else if (!this.#limits.noteRefusal(response, message, refusals)) {
        throw refusalOf(status, message, call, this.server);
      } else if (++refusals > MAX_REFUSALS) throw this.#limitError(this.#limits.blocked(0));
    }
    throw new ProviderError('down', `${start.host} redirects without end when asked to ${call.to}.`);
  }

  async #send(url: URL, { method, body, optional }: Call, etag: string | undefined): Promise<Reply> {
    const headers = { ...(etag && { 'if-none-match': etag }), ...(body && { 'content-type': 'application/json' }) };
    const request = { method: method ?? 'GET', headers, body: body && JSON.stringify(body) };
    for (;;) {
      await this.#waitForLimit(optional ? 0 : this.#options.patienceMs);
      const reply = await this.#limits.turns.runExclusive(async () => {
        // The limit may have run out while this call stood in line.
        if (this.#limits.blocked(this.#options.reserve)) return undefined;
        return this.#limits.spend(() => exchange(this.server.send, url, request));
      });
      if (reply) return reply;
    }
  }

  async #waitForLimit(patienceMs: number): Promise<void> {
    const blocked = this.#limits.blocked(this.#options.reserve);
    if (!blocked) return;
    const wait = blocked.until - Date.now();
    if (wait > patienceMs) throw this.#limitError(blocked);
    if (blocked.until > this.#announced + 1000) {
      this.#announced = blocked.until;
      this.#options.onWait?.(`Waiting ${Math.ceil(wait / 1000)} s for ${this.server.title}'s rate limit.`);
    }
    await sleep(Math.min(wait, LONGEST_TIMER_MS));
  }

  #limitError({ until, byReserve } = { until: Date.now(), byReserve: false }): ProviderError {
    const { title, credential, remedy } = this.server;
    const state = byReserve ? 'is down to the share kept for your other tools' : 'is reached';
    const minutes = Math.max(1, Math.ceil((until - Date.now()) / 60_000));
    const advice = credential ? '' : ` It is far higher with a token. ${remedy}`;
    return new ProviderError('limit', `${title}'s rate limit ${state}. Try again in ${minutes} min.${advice}`, until);
  }
}
