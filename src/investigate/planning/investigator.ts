import { Cascade } from '../../decide/cascade.ts';
import { billingOf, type CascadeOptions } from '../../decide/options.ts';
import { Model } from '../../models/model.ts';
import type { ChatClient, ModelSpec } from '../../models/providers.ts';
import { Purse } from '../../models/purse.ts';
import { IssueSearch } from '../../triage/near/search.ts';
import type { Conclusion } from '../conclusion.ts';
import type { Subject } from '../investigate.ts';
import type { Inquiry, Staff } from './inquiry.ts';
import { type Planned, plan } from './planner.ts';
import { route } from './route.ts';
import { type Step, Trace } from './trace.ts';

const DEFAULT_USD = 1;
const DEFAULT_SECONDS = 300;
const TURN_TIMEOUT_MS = 120_000;

export interface InvestigatorOptions extends CascadeOptions {
  cheap?: ModelSpec | undefined;
  frontier?: ModelSpec | undefined;
  investigationUsd?: number | undefined;
  investigationSeconds?: number | undefined;
  onStep?: ((step: Step, issue: number) => void) | undefined;
}

export interface Investigated {
  conclusion: Conclusion;
  trace: Step[];
}

/** Investigates with the models that the user has named. */
export class Investigator {
  /** For routing, which is not worth a frontier model's time. */
  readonly cascade: Cascade;
  readonly #options: InvestigatorOptions;
  readonly #cheap: Staff | undefined;
  readonly #frontier: Staff | undefined;

  constructor(options: InvestigatorOptions) {
    const billing = billingOf(options);
    [this.#cheap, this.#frontier] = (['cheap', 'frontier'] as const).map((tier) => {
      const spec = options[tier];
      return spec && { tier, model: new Model<ChatClient>(spec, billing, TURN_TIMEOUT_MS) };
    });
    this.#options = options;
    this.cascade = new Cascade({ ...options, frontier: undefined });
  }

  get hasModels(): boolean {
    return (this.#frontier ?? this.#cheap) !== undefined;
  }

  /** Unless it was asked for by name, the cascade first says whether a planner is needed, and which. One that is `owed` goes on, under the same caps. */
  async investigate(
    subject: Subject,
    { byName, owed, onTrace }: { byName: boolean; owed?: Investigated | undefined; onTrace?(steps: Step[]): void },
  ): Promise<Investigated> {
    const { investigationUsd = DEFAULT_USD, investigationSeconds = DEFAULT_SECONDS, onStep } = this.#options;
    const trace: Trace = new Trace(owed?.trace ?? [], (step) => {
      onStep?.(step, subject.issue.id);
      onTrace?.(trace.steps);
    });
    const until = performance.now() + investigationSeconds * 1000;
    const top = (this.#frontier ?? this.#cheap) as Staff;
    const chosen = byName || owed ? 'frontier' : await route(this.cascade, subject, trace);
    const inquiry: Inquiry = {
      facts: { ...subject.facts, scope: { ...subject.facts.scope, until } },
      trace,
      purse: new Purse(investigationUsd, trace.usd ?? 0),
      until,
      reader: this.#cheap ?? top,
      readersSent: trace.steps.filter(({ what }) => what === 'brief').length,
      tries: (owed?.conclusion.tries ?? 0) + 1,
      bill: (call, role, tier) => this.cascade.log.bill(call, role, tier),
    };
    const { store, repo } = subject.facts.scope;
    const search = new IssueSearch(await store.postgres(), this.cascade.embedder, repo);
    let planned: Planned = { standing: 'code', by: 'code', faults: [], isOwed: false };
    for (const planner of new Set({ settled: [], cheap: [this.#cheap ?? top, top], frontier: [top] }[chosen])) {
      if (planned.standing !== 'verified') planned = await plan(inquiry, planner, subject, search);
    }
    return { conclusion: { ...planned, usd: trace.usd, tries: inquiry.tries }, trace: trace.steps };
  }
}
