import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { FakeRepo, hashOf, nextId } from './fake-repo.ts';

/** Thrown by a route to answer with an error. */
export class Refused {
  constructor(status, message, headers = {}) {
    Object.assign(this, { status, headers, json: { message } });
  }
}

export function found(value, status = 404) {
  if (!value) throw new Refused(status, 'Not Found');
  return value;
}

async function listen(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return [server, `http://127.0.0.1:${server.address().port}`];
}

/** What the fake GitHub and GitLab share: repositories, records, switches, paging, ETags and a second origin for logs. */
export class FakeProvider {
  repos = [];
  /** `{ method, path, route, query, body, token, status }` for each call to the API. */
  calls = [];
  /** `{ path, token }` for each call to the storage origin, which must never see a token. */
  downloads = [];
  /** The ids of the runs that were re-run, as text. */
  reruns = [];
  /** Errors of the fake itself, and whatever broke GitHub's description. `close` throws them. */
  faults = [];

  /** Set `remaining` to spend it. It fills again at `reset`, in epoch milliseconds. */
  rateLimit = { limit: 1_000_000, remaining: 1_000_000, reset: Date.now() + 3_600_000 };
  /** Answers 503 to every call. */
  down = false;
  /** Permissions that the token lacks, such as `actions:write`, `checks:read` or GitLab's `api`. */
  denied = new Set();
  /** How many of the next downloads break off before their end. */
  brokenDownloads = 0;
  latencyMs = 0;
  /** The origin that `Link` headers name, as a server behind a proxy may get it wrong. */
  linkOrigin;

  #servers = [];
  #failures = [];
  #blobs = new Map();
  #routes;

  static async start(options = {}) {
    const fake = Object.assign(new this(), { token: 'fake-token', secret: 'fake-secret', validate: true }, options);
    [fake.#servers[0], fake.url] = await listen((request, response) => fake.#serve(request, response));
    [fake.#servers[1], fake.storageUrl] = await listen((request, response) => fake.#serveBlob(request, response));
    return fake;
  }

  async close() {
    for (const server of this.#servers) server.close().closeAllConnections();
    if (this.faults.length > 0) throw new Error(`The fake ${this.provider} went wrong:\n${this.faults.join('\n')}`);
  }

  /** The repository of this name, made on first use. */
  repo(name = 'acme/web', options = {}) {
    if (!this.findRepo(name)) this.repos.push(new FakeRepo(this.provider, name, options));
    return this.findRepo(name);
  }

  findRepo(name) {
    return this.repos.find((repo) => repo.name.toLowerCase() === name.toLowerCase() || String(repo.id) === name);
  }

  /** `{ id, repo, request, author, body, edits }` for the comments of all requests. */
  get comments() {
    return this.repos.flatMap((repo) => repo.requests.flatMap((request) => request.comments));
  }

  addComment(request, body, author = 'someone') {
    const comment = { id: nextId(), repo: request.repo.name, request: request.number, author, body, edits: 0 };
    request.comments.push(comment);
    return comment;
  }

  callsTo(pattern) {
    return this.calls.filter(({ path }) => pattern.test(path));
  }

  /** Gives this answer to the next `times` calls whose path matches. A status of 0 drops the connection. */
  fail({ path = /./, times = 1, status = 500, message = 'Server Error', headers = {} } = {}) {
    this.#failures.push({ path, times, reply: new Refused(status, message, headers) });
  }

  /** A redirect to a link that works once. */
  redirectTo(bytes) {
    const path = `/blob/${nextId()}?signature=signed-link`;
    this.#blobs.set(path, Buffer.from(bytes));
    return { status: 302, headers: { location: this.storageUrl + path } };
  }

  /** One page of a list, with its `Link` header. */
  page({ path, query, search }, items, wrap = (page) => page) {
    const [size, number] = [Math.min(100, Number(query.per_page ?? 20)), Number(query.page ?? 1)];
    const next = new URLSearchParams(search);
    next.set('page', number + 1);
    const link = `<${this.linkOrigin ?? this.url}${path}?${next}>; rel="next"`;
    return {
      json: wrap(items.slice((number - 1) * size, number * size)),
      headers: number * size < items.length ? { link } : {},
    };
  }

  async #serve(request, response) {
    const { pathname: path, searchParams: search } = new URL(request.url, this.url);
    const sent = await text(request).catch(() => '');
    const call = { method: request.method, path, search, query: Object.fromEntries(search), token: tokenOf(request) };
    this.calls.push(call);
    if (this.latencyMs) await sleep(this.latencyMs);
    const { status = 200, headers, json, raw } = this.#reply(call, sent, request.headers['if-none-match']);
    call.status = status;
    if (status === 0) return void response.destroy();
    response.writeHead(status, {
      ...(json && { 'content-type': 'application/json' }),
      ...this.limitHeaders(),
      ...headers,
    });
    if (raw) this.#sendBytes(response, Buffer.from(raw));
    else response.end(json && JSON.stringify(json));
  }

  #reply(call, sent, etag) {
    const limit = this.rateLimit;
    if (Date.now() >= limit.reset) Object.assign(limit, { remaining: limit.limit, reset: Date.now() + 3_600_000 });
    if (this.down) return new Refused(503, 'Service Unavailable');
    const failure = this.#failures.find(({ path, times }) => times > 0 && path.test(call.path));
    if (failure && failure.times-- > 0) return failure.reply;
    if (limit.remaining <= 0) return this.limitRefusal();
    limit.remaining--;
    try {
      call.body = sent ? JSON.parse(sent) : undefined;
      const reply = this.#route(call);
      if (call.method !== 'GET' || !reply.json) return reply;
      const tag = `W/"${hashOf(JSON.stringify(reply.json))}"`;
      if (tag !== etag) return { ...reply, headers: { ...reply.headers, etag: tag } };
      limit.remaining++;
      return { status: 304 };
    } catch (error) {
      if (error instanceof Refused) return error;
      this.faults.push(`${call.method} ${call.path}: ${error.stack}`);
      return new Refused(500, 'The fake went wrong');
    }
  }

  #route(call) {
    this.#routes ??= this.routes().map(([line, needs, handle]) => {
      const [method, route] = line.split(' ');
      return {
        method,
        route,
        needs,
        handle,
        pattern: new RegExp(`^(?:/api/v\\d|/api)?${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
      };
    });
    const { route, needs, handle, pattern } = found(
      this.#routes.find((each) => each.method === call.method && each.pattern.test(call.path)),
    );
    const params = Object.entries(pattern.exec(call.path).groups ?? {}).map(([name, value]) => [
      name,
      decodeURIComponent(value),
    ]);
    call.route = route;
    return this.answer({ ...call, params: Object.fromEntries(params) }, needs, handle);
  }

  #serveBlob(request, response) {
    this.downloads.push({ path: request.url, token: tokenOf(request) });
    const bytes = this.#blobs.get(request.url);
    this.#blobs.delete(request.url);
    if (bytes) this.#sendBytes(response, bytes);
    else response.writeHead(404).end('<Error><Code>BlobNotFound</Code></Error>');
  }

  #sendBytes(response, bytes) {
    if (this.brokenDownloads <= 0) return void response.end(bytes);
    this.brokenDownloads--;
    response.write(bytes.subarray(0, -10), () => response.destroy());
  }
}

const tokenOf = ({ headers }) => headers['private-token'] ?? headers.authorization?.replace(/^\w+ /, '');
