import { billingOf } from '../../decide/options.ts';
import type { Writers } from '../../fix/agent/write.ts';
import { Journal, Stop } from '../../fix/case.ts';
import { type Change, type FixSetting, fix, type Outcome } from '../../fix/fix.ts';
import { credentialsIn } from '../../fix/git/credentials.ts';
import type { Named } from '../../fix/recipe.ts';
import type { Overseer } from '../../fix/running/runner.ts';
import { safeText } from '../../logs/read/redact.ts';
import { Loop, type LoopOptions } from '../../loop/loop.ts';
import type { SharedSpending } from '../../models/budget.ts';
import { Model } from '../../models/model.ts';
import type { ChatClient } from '../../models/providers.ts';
import { saveFix } from '../../store/postgres/fixes.ts';
import { spendingIn } from '../../store/postgres/spending.ts';
import { changeOf } from '../../triage/landing.ts';
import { cascadeOptions, type Listener } from '../cascade.ts';
import type { Config } from '../config.ts';
import { configPath } from '../config-path.ts';
import type { Lease } from '../lease.ts';
import { setupAt } from '../loop/open.ts';
import { loadSettings } from '../settings.ts';
import { type OpenCase, openCase } from './case.ts';
import { overseerOf } from './overseer.ts';
import { destinationOf, openDraft } from './pull-request.ts';
import { FixBudget } from './spending.ts';

const DEFAULT_CAPS = { usd: 3, turns: 30, seconds: 1800 };
const TURN_TIMEOUT_MS = 300_000;

export interface FixRequest extends Named {
  id: number;
  checkout?: string | undefined;
  pr?: boolean | undefined;
  config: Config;
  listener: Listener;
  confirm: Overseer['confirm'];
  signal: AbortSignal;
  onEntry(entry: string): void;
  /** For a replay without the loop's decisions. */
  loopOf?: (options: LoopOptions) => Loop;
}

export interface FixReport extends Outcome {
  issue: number;
  tried: string[];
  usd: number;
  pullRequest?: string;
  /** Why the fix has no pull request, though one was asked for. */
  notOpened?: string;
}

async function remember(lease: Lease, { checkout, issue }: OpenCase, { commit, start }: Change): Promise<void> {
  const [made] = (await checkout.between(start.commit, commit)) ?? [];
  if (!made) return;
  await lease.use(async (store) =>
    saveFix(await store.postgres(), { commit, issue: issue.id, change: changeOf(made), absentFrom: start.commit }),
  );
}

async function settingOf(
  subject: OpenCase,
  request: FixRequest,
  sharedSpending: SharedSpending,
): Promise<Pick<FixSetting, 'checkout' | 'named' | 'writers' | 'openProject' | 'overseer' | 'hidden'>> {
  const { config, loopOf = (options) => new Loop(options) } = request;
  const options = { ...(await cascadeOptions(config, request.listener)), sharedSpending };
  const [{ models }, billing] = [await loadSettings(), billingOf(options)];
  const writers: Writers = {};
  for (const tier of ['cheap', 'mid', 'frontier'] as const) {
    const spec = models[tier];
    if (spec) writers[tier] = new Model<ChatClient>(spec, billing, TURN_TIMEOUT_MS);
  }
  const checkout = subject.checkout.root;
  return {
    checkout,
    named: request,
    writers,
    overseer: overseerOf(subject.issue, config.dataFolder, request.confirm),
    hidden: [config.dataFolder, configPath(process.env), ...(await credentialsIn(checkout))],
    async openProject(root) {
      const { policy, ...named } = await setupAt(root);
      // The frontier model only writes.
      return { loop: loopOf({ ...options, frontier: undefined, checkout: root, policy, refit: false }), named };
    },
  };
}

/** Turns an issue into a tested branch. The store is held only at the start and the end. */
export async function fixIssue(lease: Lease, request: FixRequest): Promise<FixReport> {
  const { fix: own } = await loadSettings();
  const { usd, turns, seconds, hosts = [], variables = [] } = { ...DEFAULT_CAPS, ...own };
  const [subject, isShared] = await lease.use(
    async (store) => [await openCase(store, request.id, request.checkout), store.role === 'client'] as const,
  );
  await lease.close();
  const destination = request.pr ? await destinationOf(subject) : undefined;
  const onServers: SharedSpending = {
    add: (...args) => lease.use(async (store) => spendingIn(await store.postgres()).add(...args)),
  };
  const budget = new FixBudget(usd, isShared ? onServers : undefined);
  const journal = new Journal((entry) => request.onEntry(safeText(entry)));
  const stopping = new AbortController();
  const timer = setTimeout(() => stopping.abort(new Stop(`The cap of ${seconds} seconds is reached.`)), seconds * 1000);
  const interrupt = (): void => stopping.abort(new Stop('It was stopped.'));
  if (request.signal.aborted) interrupt();
  request.signal.addEventListener('abort', interrupt);
  const limits = { maxTurns: turns, until: performance.now() + seconds * 1000, signal: stopping.signal };
  const outcome = await fix(subject, {
    ...(await settingOf(subject, request, budget)),
    ...limits,
    journal,
    hosts,
    variables,
  })
    .catch((error): Outcome => {
      const stop = stopping.signal.reason ?? error;
      if (!(stop instanceof Stop)) throw error;
      return { fixed: false, why: stop.message };
    })
    .finally(() => clearTimeout(timer));
  const report = {
    ...outcome,
    why: safeText(outcome.why),
    issue: subject.issue.id,
    tried: journal.entries.map(safeText),
    usd: budget.spent,
  };
  if (!outcome.fixed || !outcome.change) return report;
  await remember(lease, subject, outcome.change);
  if (!destination) return report;
  return openDraft(destination, subject, outcome.change, outcome.why).then(
    (pullRequest) => ({ ...report, pullRequest }),
    ({ message }: Error) => ({ ...report, notOpened: message }),
  );
}
