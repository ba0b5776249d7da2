import { isExample, type Learning, learn, lessonsOf } from '../local/learn.ts';
import type { Case } from '../log/cases.ts';
import type { Question } from '../question.ts';
import { TIERS, type TierName } from '../tiers/tier.ts';
import { trialsNeeded } from './bound.ts';
import { hostedEvidence } from './evidence.ts';
import type { Learnt } from './fits.ts';
import { type ShadowReport, shadowReport } from './shadow.ts';
import { DEFAULT_MAX_ERROR, type Threshold, thresholdFor } from './threshold.ts';

export interface Calibration {
  question: string;
  name: string;
  maxError: number;
  /** The fewest trials, all right, that can prove the bound. */
  trialsNeeded: number;
  /** What the local tier has to learn from. */
  examples: number;
  tiers: ({ tier: TierName; model: string } & Threshold)[];
  shadow: ShadowReport | null;
}

export interface Calibrating extends Learning {
  key: string;
  question: Question;
  cases: readonly Case[];
  /** The highest model that is configured. */
  top: TierName;
  /** The fit so far, whose local tier stays if it can't be trained now. */
  earlier(): Learnt;
}

export async function calibrateQuestion(calibrating: Calibrating): Promise<{ learnt: Learnt; report: Calibration }> {
  const { key, question, cases, top, earlier } = calibrating;
  const lessons = lessonsOf(cases);
  const examples = lessons.filter(isExample).length;
  const local = await learn(question, lessons, calibrating);
  const kept = local === 'unavailable' ? earlier() : local;
  const evidence = [...kept.evidence.filter(({ tier }) => tier === 'local'), ...hostedEvidence(cases)];
  evidence.sort((a, b) => TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier));
  const maxError = question.maxError ?? DEFAULT_MAX_ERROR;
  return {
    learnt: { evidence, head: kept.head, examples },
    report: {
      question: key,
      name: question.name ?? question.instructions,
      maxError,
      trialsNeeded: trialsNeeded(maxError),
      examples,
      tiers: evidence.map((known) => ({
        tier: known.tier,
        model: known.model,
        ...thresholdFor(question, known, known.tier === top),
      })),
      shadow: shadowReport(question, cases),
    },
  };
}
