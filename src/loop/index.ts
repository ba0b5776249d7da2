import { withOnly } from '../decide/known-names.ts';
import { CASCADE_OPTIONS } from '../decide/options.ts';
import { Loop as LenientLoop, type LoopOptions } from './loop.ts';

export type { Check } from './check/check.ts';
export type { Effect, Verdict } from './check/effects.ts';
export type { PolicySettings } from './check/policy.ts';
export type { Scratch } from './check/workspace.ts';
export type { Counts } from './done/counts.ts';
export type { DoneOptions } from './done/done.ts';
export type { Judgement, TestRun } from './done/judge.ts';
export { testCommandOf } from './done/test-command.ts';
export type { PickedFile, PickOptions } from './files/pick.ts';
export { type Candidate, searchFiles } from './files/search.ts';
export type { Compactor, CompactorOptions } from './keep/compactor.ts';
export type { Sifting, ToolOutput } from './keep/sift.ts';
export type { LoopOptions } from './loop.ts';
export type { Route, Step, Writer } from './route.ts';

/** The five decisions of a coding agent. It refuses an option that it doesn't know. */
export class Loop extends LenientLoop {
  constructor(options: LoopOptions = {}) {
    super(withOnly(['checkout', 'policy', 'writers', ...CASCADE_OPTIONS], options));
  }
}
