import type { Claim } from './claim.ts';
import type { Finding, Suspect } from './finding.ts';

/**
 * - `verified`: a model's claim that passed code's checks
 * - `unverified`: one that failed them
 * - `partial`: the model was stopped before it claimed anything
 * - `code`: no model was needed, or none is named
 */
type Standing = 'verified' | 'unverified' | 'partial' | 'code';

/** What an investigation adds to the figures that code works out. */
export interface Conclusion {
  standing: Standing;
  /** The planner's model, or the door by which a user's own agent came. */
  by: string;
  claim?: Claim;
  suspects?: Suspect[];
  /** The checks that it failed, or why it stopped. */
  faults: string[];
  usd: number | null;
  /** The model could not be had, so the investigation is to be taken up again. */
  isOwed?: boolean;
  tries?: number;
}

export interface FullFinding extends Omit<Finding, 'usd'> {
  standing: Standing;
  by: string;
  fix: string | null;
  faults: string[];
  /** A claim that failed its checks is kept apart, so that nothing takes it for the answer. */
  unverified?: Claim;
  /** CI time that the jobs it hit took. */
  secondsLost: number;
  /** Null if a price is unknown. */
  usd: number | null;
}

export function withConclusion(finding: Finding, secondsLost: number, conclusion?: Conclusion): FullFinding {
  const { standing = 'code', by = 'code', claim, suspects = [], faults = [], usd = 0 } = conclusion ?? {};
  const full = { ...finding, standing, by, fix: null, faults, secondsLost, usd };
  if (!claim) return full;
  if (standing !== 'verified') return { ...full, unverified: claim };
  const { cause, blame, evidence, fix } = claim;
  return {
    ...full,
    cause,
    blame,
    suspects,
    evidence,
    fix,
    notes: finding.notes.filter((note) => !note.startsWith('No suspect')),
  };
}
