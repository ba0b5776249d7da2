import { Cascade } from '../decide/cascade.ts';
import { investigateIssues } from '../investigate/investigate.ts';
import { Investigator, type InvestigatorOptions } from '../investigate/planning/investigator.ts';
import { listIssues } from '../store/postgres/issues.ts';
import { spendingIn } from '../store/postgres/spending.ts';
import { type VerdictReport, verdictsOf } from '../store/postgres/verdicts.ts';
import type { Store } from '../store/store.ts';
import { Consultant } from '../triage/near/consultant.ts';
import { settle } from '../triage/settle.ts';
import { Checkouts } from './checkouts.ts';
import { type Found, investigateWaiting, type Owed } from './investigations.ts';

type OnProgress = ((done: number, total: number) => void) | undefined;

/** On servers, the daily cap holds across all machines. */
export async function modelsOn(store: Store, models: InvestigatorOptions): Promise<InvestigatorOptions> {
  return store.role === 'client' ? { ...models, sharedSpending: spendingIn(await store.postgres()) } : models;
}

/** The steps that follow once jobs are stored, for a command and for a worker alike. */
export class Pipeline {
  readonly store: Store;
  readonly checkouts: Checkouts;
  readonly investigator: Investigator;
  /** With all tiers, for the questions of streams. */
  readonly cascade: Cascade;
  onVerdicts: ((verdicts: VerdictReport[]) => void) | undefined;
  readonly #consultant: Consultant;

  private constructor(store: Store, checkouts: Checkouts, models: InvestigatorOptions) {
    this.store = store;
    this.checkouts = checkouts;
    this.investigator = new Investigator(models);
    this.cascade = new Cascade(models);
    this.#consultant = new Consultant(models);
  }

  static async open(store: Store, models: InvestigatorOptions, checkout: string | undefined): Promise<Pipeline> {
    return new Pipeline(store, await Checkouts.open(store, checkout), await modelsOn(store, models));
  }

  /** Gives verdicts to the waiting jobs of these repositories, or of all. */
  async judge(repos?: string[], onProgress?: OnProgress): Promise<void> {
    const { checkoutOf } = this.checkouts;
    const judged = await settle(this.store, { checkoutOf, consultant: this.#consultant, onProgress }, repos);
    if (judged.length > 0) this.onVerdicts?.(await verdictsOf(await this.store.postgres(), judged));
  }

  /** Brings what code can say of these issues up to date. */
  async find(ids: number[], onProgress?: OnProgress): Promise<Found[]> {
    const issues = await listIssues(await this.store.postgres(), ids);
    const subjects = await investigateIssues(this.store, issues, { checkoutOf: this.checkouts.checkoutOf, onProgress });
    return subjects.map(({ issue, finding }) => ({ issue, finding }));
  }

  investigateWaiting(repos: string[]): Promise<Owed | undefined> {
    return investigateWaiting(this.store, this.investigator, { repos, checkouts: this.checkouts });
  }

  async idle(): Promise<void> {
    await Promise.all([this.cascade.idle(), this.#consultant.cascade.idle(), this.investigator.cascade.idle()]);
  }
}

export const issuesIn = (verdicts: VerdictReport[]): number[] => [...new Set(verdicts.flatMap(({ issues }) => issues))];
