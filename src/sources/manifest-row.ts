import { z } from 'zod';
import { BadInput } from '../logs/bad-input.ts';
import type { JobStatus } from '../logs/line.ts';
import { safeText } from '../logs/read/redact.ts';
import type { JobDetails } from './job-input.ts';

const STATUSES: [RegExp, JobStatus | 'skipped'][] = [
  [/^(?:pass(?:ed)?|success(?:ful)?|succeeded|ok)$/, 'passed'],
  [/^(?:fail(?:ed|ure)?|error(?:ed)?|timed[ _-]?out|startup_failure|unstable)$/, 'failed'],
  [/^(?:cancell?ed|aborted)$/, 'cancelled'],
  [/^(?:skipped|neutral)$/, 'skipped'],
];

const YEAR_FIRST =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const NAMED_MONTH = /^(?=.*\b\d{4}\b).*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
/** An epoch time below this is in seconds: as milliseconds it would be 1973. */
const EPOCH_SECONDS_BELOW = 1e11;
const [EARLIEST, LATEST] = [Date.UTC(1980, 0), Date.UTC(2200, 0)];

/** A time with no zone is UTC, so that a manifest means the same on every machine. */
export function parseTime(text: string): number {
  if (/^\d{9,13}(?:\.\d+)?$/.test(text))
    return Math.round(Number(text) * (Number(text) < EPOCH_SECONDS_BELOW ? 1000 : 1));
  if (NAMED_MONTH.test(text))
    return Date.parse(/(?:GMT|UTC|Z|\b[ECMP][SD]T|[+-]\d\d:?\d\d)\b/.test(text) ? text : `${text} UTC`);
  const [, year, month = '', day = '', hour = '0', minute = '0', seconds = '', zone = 'Z'] =
    YEAR_FIRST.exec(text) ?? [];
  const [mm, dd, hh, min] = [month, day, hour, minute].map((part) => part.padStart(2, '0'));
  if (new Date(`${year}-${mm}-${dd}`).getUTCDate() !== Number(day)) return Number.NaN;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.slice(3).replace(':', '') || '00'}` : 'Z';
  return Date.parse(`${year}-${mm}-${dd}T${hh}:${min}${seconds.replace(',', '.')}${offset}`);
}

const scalar = z
  .union(
    [
      z.string(),
      z
        .number()
        .refine((value) => Math.abs(value) <= Number.MAX_SAFE_INTEGER, 'is too large a number: put it in quotes'),
    ],
    {
      error: ({ input }) => (input === undefined ? 'is missing' : 'must be text'),
    },
  )
  .transform((value) => String(value).trim());
const name = scalar
  .pipe(z.string().max(500, 'is over 500 characters'))
  .transform((value) => safeText(value.replace(/\s+/g, ' ').toWellFormed()));
const commit = name.transform((value) => value.toLowerCase());

const Row = z.object({
  id: name,
  repo: name,
  job: name,
  status: scalar.transform((value, context) => {
    const status = STATUSES.find(([pattern]) => pattern.test(value.toLowerCase()))?.[1];
    if (!status) context.addIssue(`must be passed, failed or cancelled, not "${value.slice(0, 40)}"`);
    return status ?? z.NEVER;
  }),
  time: scalar.transform((value, context) => {
    const time = parseTime(value);
    const why = /^\d\d?[/.-]\d\d?[/.-]\d{2,4}/.test(value) ? 'could be day or month first' : 'is not a time';
    if (!(time > EARLIEST && time < LATEST))
      context.addIssue(`"${value.slice(0, 40)}" ${why}: write it like 2026-02-25T09:14:00Z`);
    return time;
  }),
  commit: commit.optional(),
  base: commit.optional(),
  branch: name.transform((value) => value.replace(/^refs\/heads\//, '')).optional(),
  workflow: name.optional(),
  run: name.optional(),
  pullrequest: scalar
    .pipe(z.string().regex(/^#?\d{1,9}$/, 'must be a number'))
    .transform((value) => Number(value.replace('#', '')))
    .optional(),
  log: scalar.optional(),
  junit: z.preprocess((value) => [value].flat(), z.array(scalar)).optional(),
});

export type ManifestRow = z.infer<typeof Row>;

export function parseManifestRow(line: string): ManifestRow {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    // The parser's own message quotes the row, which may hold a secret.
    throw new BadInput(
      line.startsWith('{') && !line.endsWith('}') ? 'not valid JSON: the row ends early' : 'not valid JSON',
    );
  }
  if (typeof json !== 'object' || json === null || Array.isArray(json))
    throw new BadInput('a row must be one JSON object');
  const fields = Object.entries(json)
    .filter(([, value]) => value !== null && !(typeof value === 'string' && value.trim() === ''))
    .map(([key, value]) => [key.toLowerCase().replace(/[\s_-]/g, ''), value]);
  const result = Row.safeParse(Object.fromEntries(fields));
  if (result.success) return result.data;
  throw new BadInput(result.error.issues.map(({ path, message }) => `"${String(path[0])}" ${message}`).join('; '));
}

/** Nothing, for a job that was skipped. */
export function detailsOf({
  job,
  status,
  pullrequest,
  log: _,
  junit: __,
  ...same
}: ManifestRow): JobDetails | undefined {
  return status === 'skipped'
    ? undefined
    : { ...same, name: job, status, ...(pullrequest && { pullRequest: pullrequest }) };
}
