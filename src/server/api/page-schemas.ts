import { z } from '@hono/zod-openapi';
import { ISSUE, JOB, QUOTE, STEP, SUSPECT, TIME, VERDICT } from './schemas.ts';

const [text, count, amount] = [z.string(), z.int(), z.number()];
const usd = amount.nullable().describe('Null if a price is unknown');

export const SETUP = z.object({
  repos: z.array(text),
  streams: z.array(text).describe('Those of them that are streams of events'),
  models: z.record(text, text).describe('By tier'),
  hasToken: z.boolean(),
});

export const ISSUE_PAGE = z.object({
  issues: z.array(
    ISSUE.extend({
      isNew: z.boolean().describe("First seen in the last 7 days of its repository's CI"),
      secondsLost: amount,
      cause: text.nullable().describe("A model's, once code has verified it"),
      suspect: SUSPECT.nullable(),
    }),
  ),
  counts: z.object({ open: count, request: count, resolved: count, all: count }),
  offset: count,
  limit: count,
  isPartial: z.boolean().describe('Some issues have yet to be embedded. Each search by meaning takes in more'),
});

export const FAILURE_RATE = z.object({
  of: z.literal('jobs'),
  bucketHours: count,
  buckets: z.array(z.object({ time: TIME, runs: count, failures: count, hits: count })),
  suspects: z.array(z.object({ commit: text, time: TIME })).describe('When each was first tested'),
});

export const EVENT_RATE = z.object({
  of: z.literal('events'),
  bucketMinutes: count,
  buckets: z.array(
    z.object({
      time: TIME,
      events: count.describe('Those that the issue is about'),
      all: count.describe('Of the whole stream'),
      isRaised: z.boolean().describe('The issue showed in this time'),
    }),
  ),
});

export const ISSUE_RATE = z.union([FAILURE_RATE, EVENT_RATE]);

export const ACTIVITY = z
  .object({
    trace: z.array(STEP).optional().describe('Present while the issue is being investigated'),
    fix: z
      .object({
        isRunning: z.boolean(),
        entries: z.array(text),
        report: z
          .object({
            fixed: z.boolean(),
            why: text,
            usd: amount,
            change: z.object({ branch: text, subject: text, account: text, diff: text }).optional(),
          })
          .optional(),
        error: text.optional(),
      })
      .optional(),
  })
  .openapi('Activity');

export const LOG_OUTLINE = z.object({
  job: JOB,
  verdict: VERDICT.optional(),
  inStream: z.boolean().describe("Its lines are a stream's events"),
  symptoms: z.array(z.object({ issue: count, title: text, lines: z.array(QUOTE) })),
  sections: z.array(
    z.object({ step: text, from: count, to: count, seconds: amount.nullable(), hasFailure: z.boolean() }),
  ),
  failureLine: count.nullable(),
});

export const LOG_MATCHES = z.object({ lines: z.array(count), hasMore: z.boolean() });

export const TABLE = z.object({ name: text, columns: z.array(z.object({ name: text, type: text, comment: text })) });

const TALLY = z.object({ runs: count, failures: count, seconds: amount.describe('Of the timed jobs'), timed: count });
const SERIES = TALLY.extend({ daily: z.array(TALLY) });

export const HEALTH = z.object({
  days: z.array(text),
  total: SERIES,
  workflows: z.array(SERIES.extend({ repo: text, workflow: text })).describe('Those with the most failures'),
  workflowCount: count,
  flakyTests: z.array(z.object({ repo: text, name: text, flakes: count, job: text, issue: count.nullable() })),
  slowSteps: z.array(
    z.object({ repo: text, job: text, step: text, runs: count, meanSeconds: amount, maxSeconds: amount }),
  ),
});

export const COST = z
  .object({
    model: text,
    role: text,
    tier: text,
    calls: count,
    unpricedCalls: count,
    inputTokens: count,
    outputTokens: count,
    cacheReadTokens: count,
    usd,
  })
  .openapi('Cost');

export const COST_REPORT = z.object({
  funnel: z.object({
    failures: count,
    knockOns: count,
    repeats: count,
    freeRepeats: count,
    fresh: count,
    investigations: count,
  }),
  costs: z.array(COST),
  saving: z.object({
    assumptions: z.object({ tokensPerLine: count, maxInputTokens: count, outputTokens: count }),
    model: text,
    price: z.object({ input: amount, output: amount }).describe('US dollars for a million tokens'),
    jobs: count,
    inputTokens: count,
    baselineUsd: amount,
    spentUsd: usd,
  }),
});

export const WAITING = z.object({
  total: count,
  waiting: z.array(
    z.object({
      id: text,
      time: text,
      name: text,
      instructions: text,
      action: text,
      state: text,
      why: text,
      options: z.array(
        z.object({ answer: text, label: text, description: text.nullable(), probability: amount.nullable() }),
      ),
    }),
  ),
});

export const QUESTION = z.object({
  key: text,
  name: text,
  instructions: text,
  maxError: amount,
  chance: amount.nullable().describe('How often a guess is right. Null for a score'),
  settledBy: z.record(text, count).describe('Distinct states, by tier'),
  tiers: z.array(
    z.object({
      tier: text,
      model: text,
      threshold: amount.nullable().describe('As it is in force. Null if the tier settles nothing'),
      basis: text,
      drifted: z.boolean(),
      trials: count,
      accepted: count,
      wrong: count,
      reliability: z.array(z.object({ confidence: amount, right: amount, trials: count })),
      tradeOff: z.array(z.object({ threshold: amount, coverage: amount, error: amount })),
    }),
  ),
  shadow: z
    .object({
      cases: count,
      bands: z.array(z.object({ from: amount, cases: count, agreed: count })),
      handOver: z
        .object({ minConfidence: amount, share: amount, disagreement: amount, saving: amount.nullable() })
        .nullable(),
    })
    .nullable(),
});
