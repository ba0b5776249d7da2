import { basename, dirname, resolve } from 'node:path';
import { z } from 'zod';
import type { Mapping } from '../../sources/events/mapping.ts';
import { configPath } from '../config-path.ts';
import { Refusal } from '../errors.ts';
import { loadSettings } from '../settings.ts';

const names = z.preprocess((given) => [given].flat(), z.array(z.string().min(1)).min(1));

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const MAPPING = z
  .strictObject({
    format: z.enum(['json', 'csv', 'syslog', 'logfmt']),
    time: names,
    source: names,
    level: names,
    message: names,
    dateOrder: z.enum(['day-first', 'month-first']),
    timeZone: z.string().refine(isTimeZone, 'must name a zone, such as Europe/Berlin'),
  })
  .partial();
const STREAM = MAPPING.extend({
  files: names.optional(),
  question: z.string().optional(),
  raise: z
    .array(z.union([z.string(), z.boolean()]))
    .min(1)
    .optional(),
}).refine(({ question, raise }) => question || !raise, '"raise" lists answers, so it needs a "question"');
const EVENTS = MAPPING.extend({ streams: z.record(z.string(), STREAM).default({}) });

/** What the user's config file says of one stream. */
export interface StreamSetup extends Mapping {
  /** The path of a question file. */
  question?: string | undefined;
  /** With these, each event is screened, and these answers open an issue. */
  raise?: (string | boolean)[] | undefined;
}

export interface EventSetup {
  /** The stream that claims a file by its name. */
  streamOf(path: string): string | undefined;
  of(stream: string | undefined): StreamSetup;
}

const matches = (glob: string, name: string): boolean =>
  new RegExp(`^${glob.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`).test(name);

export async function loadEventSetup(): Promise<EventSetup> {
  const { data, error } = EVENTS.safeParse((await loadSettings()).events ?? {});
  if (!data) {
    const faults = error.issues.map(({ path, message }) => `${['events', ...path].join('.')}: ${message}`);
    throw new Refusal(`${configPath()}: ${faults.join('; ')}`);
  }
  const { streams: given, ...forAll } = data;
  const streams = new Map(Object.entries(given));
  return {
    streamOf: (path) => [...streams].find(([, { files }]) => files?.some((glob) => matches(glob, basename(path))))?.[0],
    of(stream = '') {
      const { question, ...own } = streams.get(stream) ?? {};
      return { ...forAll, ...own, question: question && resolve(dirname(configPath()), question) };
    },
  };
}
