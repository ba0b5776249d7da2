import type { Cascade } from '../decide/cascade.ts';
import { type Cost, CostTally } from '../decide/log/costs.ts';
import { totalUsd } from '../decide/log/entries.ts';
import { type Price, priceOf } from '../models/prices.ts';
import { nameOf } from '../models/providers.ts';
import { linesOfFailures } from '../store/clickhouse/health.ts';
import { callsAfter } from '../store/postgres/decisions.ts';
import { type Funnel, funnelOf } from '../store/postgres/reports.ts';
import type { Store } from '../store/store.ts';
import { currentHistory } from './decision-history.ts';
import { type Settings, USUAL_FRONTIER } from './settings.ts';

/** The calls that go into saying why CI failed. Fixing and the coding loop do other work. */
const EXPLAINING_ROLES = ['triage', 'triager', 'router', 'planner', 'reader'];

export interface Assumptions {
  tokensPerLine: number;
  /** The most of one log that is sent. */
  maxInputTokens: number;
  outputTokens: number;
}

/** Against sending each failed job's log to the frontier model once. */
export interface Saving {
  assumptions: Assumptions;
  model: string;
  price: Pick<Price, 'input' | 'output'>;
  /** The failed jobs that have a stored log, and the tokens that they would make. */
  jobs: number;
  inputTokens: number;
  baselineUsd: number;
  /** Null if a price is unknown. */
  spentUsd: number | null;
}

export interface CostReport {
  funnel: Funnel;
  costs: Cost[];
  saving: Saving;
}

/** A frontier model of unknown price can't be compared with, so the usual one stands in. */
function frontierOf({ models, prices }: Pick<Settings, 'models' | 'prices'>): Pick<Saving, 'model' | 'price'> {
  const named = [models.frontier ?? USUAL_FRONTIER, USUAL_FRONTIER].map((spec) => nameOf(spec).name);
  const model = named.find((name) => priceOf(name, prices)) as string;
  const { input, output } = priceOf(model, prices) as Price;
  return { model, price: { input, output } };
}

/** Reports on spending for a server. It keeps its totals, so that each call in the log is read once. */
export class CostReports {
  readonly #store: Store;
  readonly #cascade: Cascade;
  readonly #frontier: Pick<Saving, 'model' | 'price'>;
  readonly #tally = new CostTally();
  #position = 0;

  constructor(store: Store, cascade: Cascade, settings: Pick<Settings, 'models' | 'prices'>) {
    this.#store = store;
    this.#cascade = cascade;
    this.#frontier = frontierOf(settings);
  }

  async costs(): Promise<Cost[]> {
    await currentHistory(this.#store, this.#cascade);
    for await (const rows of callsAfter(await this.#store.postgres(), this.#position)) {
      for (const { position, entry } of rows) {
        // Another request may be reading the same rows.
        if (position <= this.#position) continue;
        this.#tally.add(entry);
        this.#position = position;
      }
    }
    return this.#tally.costs();
  }

  async report(assumptions: Assumptions): Promise<CostReport> {
    const { tokensPerLine, maxInputTokens, outputTokens } = assumptions;
    const [{ jobs, lines }, costs, funnel] = await Promise.all([
      linesOfFailures(this.#store.clickhouse, maxInputTokens / tokensPerLine),
      this.costs(),
      this.#store.postgres().then(funnelOf),
    ]);
    const { price } = this.#frontier;
    const inputTokens = Math.round(lines * tokensPerLine);
    const baselineUsd = (inputTokens * price.input + jobs * outputTokens * price.output) / 1e6;
    const spentUsd = totalUsd(costs.filter(({ role }) => EXPLAINING_ROLES.includes(role)));
    return { funnel, costs, saving: { assumptions, ...this.#frontier, jobs, inputTokens, baselineUsd, spentUsd } };
  }
}
