import { z } from '@hono/zod-openapi';
import { GAPS } from '../../app/why-red.ts';

const MAX_INTEGER = 2 ** 31 - 1;

/** Postgres holds no NUL. */
export const TEXT = z.string().regex(/^[^\0]*$/, 'may hold no NUL character');
export const NUMBER = z.int().min(1).max(MAX_INTEGER);
/** In a path or a query. */
export const WRITTEN_NUMBER = z.coerce.number<string>().int().min(1).max(MAX_INTEGER);

/** It leaves as ISO text. */
export const TIME = z.number().openapi({ type: 'string', format: 'date-time' });

const BLAME = z.enum(['change', 'main', 'flaky', 'infra', 'unknown']);
const QUOTE = z.object({ n: z.int(), text: z.string() });
const texts = z.array(z.string());

export const ISSUE = z
  .object({
    id: z.int(),
    repo: z.string(),
    title: z.string(),
    state: z.enum(['open', 'resolved']),
    blame: BLAME,
    jobs: z.int(),
    regressed: z.boolean(),
    pullRequest: z.int().nullable().describe('Set if it was seen on this request alone'),
    firstSeen: TIME,
    lastSeen: TIME,
    jobNames: texts,
    branches: texts,
    trend: z.array(z.int()).describe('Jobs hit on each of the last 14 days'),
  })
  .openapi('Issue');

export const VERDICT = z
  .object({
    id: z.string(),
    repo: z.string(),
    job: z.string(),
    branch: z.string(),
    time: TIME,
    verdict: z.enum(['new', 'repeat', 'regression']),
    sameAs: z.string().nullable(),
    issues: z.array(z.int()),
    blame: BLAME,
    proof: z.string().nullable(),
    settledBy: z.string(),
    why: z.string().nullable(),
    note: z.string().nullable(),
  })
  .openapi('Verdict');

export const FINDING = z
  .object({
    issue: z.int(),
    cause: z.string(),
    blame: BLAME,
    onset: z
      .object({
        time: z.string(),
        rateBefore: z.number(),
        rateAfter: z.number(),
        perHour: z.object({ before: z.number(), after: z.number() }).optional(),
      })
      .nullable(),
    suspects: z.array(z.object({ commit: z.string(), subject: z.string(), why: z.string() })),
    evidence: z.array(QUOTE.extend({ job: z.string() })),
    fix: z.string().nullable(),
    standing: z.enum(['verified', 'unverified', 'partial', 'code']),
    notes: texts,
    usd: z.number().nullable(),
  })
  .openapi('Finding');

export const ISSUE_DETAIL = z.object({
  issue: ISSUE,
  finding: FINDING.optional(),
  symptoms: z.array(
    z.object({ fingerprint: z.string(), title: z.string(), jobs: z.int(), job: z.string(), lines: z.array(QUOTE) }),
  ),
  verdicts: z.array(VERDICT),
  related: z.array(z.object({ id: z.int(), repo: z.string(), title: z.string() })),
});

const SIDE = z.enum(['yours', 'unsure', 'others']);

export const ANSWER = z
  .object({
    side: SIDE.optional().describe('Whose the failures are. Absent if there are none'),
    causes: z.array(
      z.object({
        side: SIDE,
        issue: ISSUE,
        finding: FINDING.optional(),
        jobs: z.array(VERDICT),
        lines: z.array(QUOTE),
      }),
    ),
    knockOns: z.int(),
    gap: z.enum(GAPS).optional().describe('Why there may be more failures'),
  })
  .openapi('Answer');
