export type { Call } from '../models/model.ts';
export type { Price } from '../models/prices.ts';
export type { ModelSpec } from '../models/providers.ts';
export { labelsOf } from './answers.ts';
export { Cascade, type Decisions } from './cascade.ts';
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
