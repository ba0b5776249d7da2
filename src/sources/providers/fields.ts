import { z } from 'zod';
import { clip } from '../../logs/line.ts';
import { safeText } from '../../logs/read/redact.ts';
import { ProviderError } from './provider.ts';

const MAX_NAME_CHARS = 500;

export const cleanName = (text: string): string => clip(safeText(text).replace(/\s+/g, ' ').trim(), MAX_NAME_CHARS);

// Providers leave out, null and add fields from version to version, so only ids are insisted on.

export const id = z.int().nonnegative().transform(String);
export const text = z.string().catch('');
export const name = text.transform(cleanName);
export const hash = z
  .string()
  .regex(/^[0-9a-f]{4,64}$/)
  .catch('');
/** Epoch milliseconds, or 0. Some of GitLab's webhooks write `2016-08-12 15:23:28 UTC`, which parses too. */
export const time = text.transform((value) => Math.max(0, Date.parse(value) || 0));

export const secondsBetween = (start: number, end: number): number => (start && end > start ? (end - start) / 1000 : 0);

/** To the second, as both providers' filters want it. */
export const isoSeconds = (at: number): string => new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');

/** Other ids are our own, for failures that the provider lists no job for. */
export const isProviderId = (value: string): boolean => /^\d{1,20}$/.test(value);

/** Ids come back from queues and command lines, and go into paths. */
export function pathId(value: string | number): string {
  if (!isProviderId(String(value))) throw new ProviderError('gone', `"${cleanName(String(value))}" is not an id.`);
  return String(value);
}

/** The job that an address names in place of a run. */
export const jobNamedBy = (run: string): string | undefined => /^job-(\d+)$/.exec(run)?.[1];
