import type { z } from 'zod';
import type * as page from '../../server/api/page-schemas.ts';
import type * as core from '../../server/api/schemas.ts';

/** Times leave the server as ISO text. */
type Sent<T> = T extends object
  ? { [Key in keyof T]: Key extends 'time' | 'firstSeen' | 'lastSeen' ? string : Sent<T[Key]> }
  : T;
type Reply<Schema> = Sent<z.infer<Schema>>;

export type Activity = Reply<typeof page.ACTIVITY>;
export type Blame = Reply<typeof core.BLAME>;
export type Cost = Reply<typeof page.COST>;
export type CostReport = Reply<typeof page.COST_REPORT>;
export type EventRate = Reply<typeof page.EVENT_RATE>;
export type FailureRate = Reply<typeof page.FAILURE_RATE>;
export type Finding = Reply<typeof core.FINDING>;
export type Health = Reply<typeof page.HEALTH>;
export type Issue = Reply<typeof core.ISSUE>;
export type IssueDetail = Reply<typeof core.ISSUE_DETAIL>;
export type IssueList = Reply<typeof page.ISSUE_PAGE>;
export type IssueRate = Reply<typeof page.ISSUE_RATE>;
export type Line = Reply<typeof core.LINE>;
export type Matches = Reply<typeof page.LOG_MATCHES>;
export type Outline = Reply<typeof page.LOG_OUTLINE>;
export type Question = Reply<typeof page.QUESTION>;
export type Setup = Reply<typeof page.SETUP>;
export type Step = Reply<typeof core.STEP>;
export type Table = Reply<typeof page.TABLE>;
export type Verdict = Reply<typeof core.VERDICT>;
export type Waiting = Reply<typeof page.WAITING>;
