import type { Bytes } from '../../logs/read/decode.ts';
import { ProviderError } from './provider.ts';

/** For a reply's start, and then for each piece of it. */
export const SILENCE_MS = 20_000;

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string | undefined;
  signal: AbortSignal;
}

/** Makes one call, with no retry, and follows no redirect. */
export type Send = (url: string, request: Outgoing) => Promise<Response>;

export const sendWith =
  (credentials: Record<string, string>): Send =>
  (url, request) =>
    fetch(url, { ...request, headers: { ...request.headers, ...credentials }, redirect: 'manual' });

/** Gives the error's code alone: its message may quote a signed link. */
function unreachable(url: URL, error: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  let reason = 'the connection failed';
  for (let at = error; at instanceof Error; at = at.cause) {
    const { code } = at as NodeJS.ErrnoException;
    if (/^(?:Abort|Timeout)Error$/.test(at.name)) reason = 'it timed out';
    else if (typeof code === 'string') reason = code;
  }
  if (/CERT|UNABLE_TO_VERIFY/.test(reason))
    return new ProviderError(
      'setup',
      `The certificate of ${url.host} is not trusted (${reason}). Name its authority's file in NODE_EXTRA_CA_CERTS.`,
    );
  return new ProviderError('down', `No full answer from ${url.host} (${reason}).`);
}

export interface Reply {
  response: Response;
  body: Bytes;
}

/** The clock runs only while we wait for the server, so neither a long log nor a slow reader times out. */
export async function exchange(send: Send, url: URL, request: Omit<Outgoing, 'signal'>): Promise<Reply> {
  const stop = new AbortController();
  async function timed<Value>(waiting: Promise<Value>): Promise<Value> {
    const timer = setTimeout(() => stop.abort(), SILENCE_MS);
    try {
      return await waiting;
    } catch (error) {
      throw unreachable(url, error);
    } finally {
      clearTimeout(timer);
    }
  }
  const response = await timed(send(url.href, { ...request, signal: stop.signal }));
  async function* body(): AsyncGenerator<Uint8Array> {
    const reader = response.body?.getReader();
    if (!reader) return;
    try {
      for (let next = await timed(reader.read()); !next.done; next = await timed(reader.read())) yield next.value;
    } finally {
      await reader.cancel().catch(() => undefined);
    }
  }
  return { response, body: body() };
}

/** All the bytes, or nothing if there are more than `most`. */
export async function gather(bytes: Bytes, most: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > most) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function parseJson(text: Buffer | string | undefined): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return undefined;
  }
}
