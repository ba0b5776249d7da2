import { Cascade as LenientCascade } from './cascade.ts';
import { withOnly } from './known-names.ts';
import { CASCADE_OPTIONS, type CascadeOptions } from './options.ts';

export type { Call } from '../models/model.ts';
export type { Price } from '../models/prices.ts';
export type { ModelSpec } from '../models/providers.ts';
export { labelsOf } from './answers.ts';
export type { Decisions } from './cascade.ts';
export type { AskPerson, Limits } from './climb.ts';
export type { Calibration } from './fitting/calibrate.ts';
export type { ShadowReport } from './fitting/shadow.ts';
export type { Cost } from './log/costs.ts';
export type { Attempt, Decision } from './log/entries.ts';
export type { Waiting } from './log/waiting.ts';
export type { CascadeOptions } from './options.ts';
export {
  type Answer,
  type AnswerOf,
  type Choice,
  choice,
  type Noul,
  noul,
  type Question,
  type Score,
  type Stakes,
  type State,
  score,
} from './question.ts';
export type { Asking, Reply, Tier, TierName } from './tiers/tier.ts';

/** Answers typed questions by the cheapest tier that can be trusted. It refuses an option that it doesn't know. */
export class Cascade extends LenientCascade {
  constructor(options: CascadeOptions = {}) {
    super(withOnly(CASCADE_OPTIONS, options));
  }
}
