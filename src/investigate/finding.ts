import type { Blame } from '../store/postgres/verdicts.ts';

/** When an issue began. Rates are shares of the runs of the jobs that it hits. */
export interface Onset {
  time: string;
  rateBefore: number;
  rateAfter: number;
  /** The same jobs' rate of failure from any cause. */
  allCauses: { rateBefore: number; rateAfter: number };
  /** In a stream, where the rates above are shares of all its events. */
  perHour?: { before: number; after: number };
}

export interface Suspect {
  commit: string;
  subject: string;
  why: string;
}

/** Something in which the failing jobs differ from passing ones. */
export interface Difference {
  fact: string;
  failing: string;
  passing: string;
  /** Whether the passing jobs are those that ran alongside the failing ones, or those before them. */
  against: 'alongside' | 'before';
  text: string;
}

export interface Evidence {
  job: string;
  /** 0 for a line from a test report. */
  n: number;
  text: string;
}

export interface Finding {
  issue: number;
  cause: string;
  blame: Blame;
  onset: Onset | null;
  lastGood: string | null;
  firstBad: string | null;
  suspects: Suspect[];
  differences: Difference[];
  evidence: Evidence[];
  /** Why there is no onset or no suspect. */
  notes: string[];
  usd: number;
}
