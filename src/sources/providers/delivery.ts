import { createHash, timingSafeEqual } from 'node:crypto';
import type { ProviderEvent } from './provider.ts';
import { parseJson } from './wire.ts';

export interface Delivery {
  headers: Headers;
  /** As it arrived, since the signature is of these bytes. */
  body: Buffer;
  secret: string;
}

/** `unsigned` covers a wrong signature too. No events means a ping, or news that is of no use to us. */
export type Received = 'unsigned' | 'malformed' | ProviderEvent[];

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Takes the same time wherever they differ, in length too. */
export const isSame = (given: string, expected: string): boolean => timingSafeEqual(digest(given), digest(expected));

/** Reads JSON, or a form with the JSON in `payload`. The body tells which: `curl -d` calls everything a form. */
export function payloadOf(body: Buffer): Record<string, unknown> | undefined {
  const text = body.toString();
  const payload = parseJson(/^\s*\{/.test(text) ? text : (new URLSearchParams(text).get('payload') ?? ''));
  return payload && typeof payload === 'object' && !Array.isArray(payload)
    ? (payload as Record<string, unknown>)
    : undefined;
}
