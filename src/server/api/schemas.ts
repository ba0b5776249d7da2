import { z } from '@hono/zod-openapi';
import { GAPS } from '../../app/why-red.ts';

const MAX_INTEGER = 2 ** 31 - 1;

/** Postgres holds no NUL. */
export const TEXT = z.string().regex(/^[^\0]*$/, 'may hold no NUL character');
export const NUMBER = z.int().min(1).max(MAX_INTEGER);
/** In a path or a query. */
export const WRITTEN_NUMBER = z.coerce
  .number<string>('must be a number')
  .int('must be a whole number')
  .min(1)
  .max(MAX_INTEGER);

/** It leaves as ISO text. */
export const TIME = z.number().openapi({ type: 'string', format: 'date-time' });

export const ISSUE_ID = z.object({ id: WRITTEN_NUMBER });

export const BLAME = z.enum(['change', 'main', 'flaky', 'infra', 'unknown']);
export const QUOTE = z.object({ n: z.int(), text: z.string() });
export const SUSPECT = z.object({ commit: z.string(), subject: z.string(), why: z.string() });
const texts = z.array(z.string());
const RATES = z.object({ rateBefore: z.number(), rateAfter: z.number() });

export const JOB = z
  .object({
    repo: z.string(),
    id: z.string(),
    name: z.string(),
    workflow: z.string(),
    status: z.enum(['passed', 'failed', 'cancelled']),
    time: TIME,
    seconds: z.number(),
    commit: z.string(),
    branch: z.string(),
    log: z.enum(['whole', 'cut-short', 'unreadable', 'expired', 'none']),
    firstLine: z.int(),
    lastLine: z.int(),
  })
  .openapi('Job');

export const LINE = z.object({ n: z.int(), time: z.string(), step: z.string(), kind: z.string(), text: z.string() });

export const STEP = z
  .object({
    who: z.string().describe('router, planner, code, or reader 1 and so on'),
    what: z.string().describe("turn, brief, answer, finding, check, or a tool's name"),
    text: z.string(),
    result: z.string().optional(),
    inputTokens: z.number().optional(),
    outputTokens: z.number().optional(),
    usd: z.number().nullable().optional(),
  })
  .openapi('Step');

export const ISSUE = z
  .object({
    id: z.int(),
    repo: z.string(),
    title: z.string(),
    state: z.enum(['open', 'resolved']),
    blame: BLAME,
    jobs: z.int(),
    regressed: z.boolean(),
    inStream: z.boolean().describe('It is in a stream of events, and each of its jobs is an hour in which it showed'),
    closedBy: z.enum(['person', 'passed', 'closed', 'quiet']).nullable(),
    fixCommit: z.string().nullable(),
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
    onset: RATES.extend({
      time: z.string(),
      allCauses: RATES,
      perHour: z.object({ before: z.number(), after: z.number() }).optional(),
    }).nullable(),
    lastGood: z.string().nullable(),
    firstBad: z.string().nullable(),
    differences: z.array(z.object({ fact: z.string(), text: z.string() })),
    suspects: z.array(SUSPECT),
    evidence: z.array(QUOTE.extend({ job: z.string() })),
    fix: z.string().nullable(),
    standing: z.enum(['verified', 'unverified', 'partial', 'code']),
    by: z.string(),
    faults: texts,
    unverified: z.object({ cause: z.string() }).optional(),
    notes: texts,
    secondsLost: z.number(),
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
  trace: z.array(STEP),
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
