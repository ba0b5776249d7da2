import { z } from 'zod';
import { safeText } from '../logs/read/redact.ts';

export const prose = (chars: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(chars)
    .overwrite((text) => safeText(text.toWellFormed()));

export const QUOTE = z.object({
  job: prose(300),
  n: z
    .int()
    .min(0)
    .max(2 ** 31)
    .describe('the line number, or 0 for a test report'),
  text: prose(300).describe('copied exactly from that line'),
});

/** A finding as a model states it, before code has checked it. */
export const CLAIM = z.object({
  cause: prose(600),
  blame: z.enum(['change', 'main', 'flaky', 'infra', 'unknown']),
  suspects: z
    .array(z.object({ commit: z.string().regex(/^[0-9a-f]{7,64}$/), why: prose(300) }))
    .max(3)
    .describe('none, if no commit is guilty'),
  evidence: z.array(QUOTE).max(6),
  fix: prose(500).describe('what to do'),
  sameAsIssue: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional()
    .describe('another issue with this very cause; quote one of its jobs too'),
});

export type Claim = z.infer<typeof CLAIM>;
