import pMap from 'p-map';
import { parseAddress, sourceOf } from '../../sources/providers/address.ts';
import type { Address, Provider, ProviderEvent, RemoteJob } from '../../sources/providers/provider.ts';
import { takeInDecisions } from '../../store/postgres/decisions.ts';
import { locksOn } from '../../store/postgres/locks.ts';
import { reposNamed } from '../../store/postgres/repos.ts';
import { streamNamed } from '../../store/postgres/streams.ts';
import { freshlyHit, markFound, markHeard } from '../../store/postgres/syncing.ts';
import type { Queue } from '../../store/queue.ts';
import { DAY_MS, groupBy } from '../../triage/history.ts';
import { sendAnswers } from '../answers/send.ts';
import type { Answering } from '../config.ts';
import type { IntakeOptions } from '../events/intake.ts';
import type { Pipeline } from '../pipeline.ts';
import { collect } from '../remote/collect.ts';
import { Connections } from '../remote/connections.ts';
import { Sync, type SyncOptions } from '../remote/sync.ts';
import { applyRetention } from '../retention.ts';
import type { Observer } from './observer.ts';

/** A backfill stops well short of the limit, so that webhooks can still be answered. A task that must wait is put back. */
const WEBHOOK_LIMITS = { reserve: 0.1, patienceMs: 2000 };
const SWEEP_LIMITS = { reserve: 0.4, patienceMs: 2000 };
const CALLS_AT_ONCE = 6;
/** Most sweeps look back a day. One in each such period takes the whole week, for re-runs of older runs. */
const DEEP_SWEEP_MS = 6 * 3_600_000;

export interface TaskSetting {
  pipeline: Pipeline;
  queue: Queue;
  answering: Answering;
  retentionDays: number | undefined;
  allLogs: boolean | undefined;
  observer: Observer;
  signal: AbortSignal;
}

/** What the service does. Any task may be run twice, or cut off and run again. */
export class Tasks {
  readonly #setting: TaskSetting;
  readonly #connections: Connections;
  readonly #sweeping: Connections;
  readonly #syncOptions: SyncOptions;
  #eventOptions: IntakeOptions | undefined;

  constructor(setting: TaskSetting) {
    const { pipeline, observer, signal, allLogs } = setting;
    this.#setting = setting;
    this.#connections = new Connections(pipeline.store, WEBHOOK_LIMITS);
    this.#sweeping = new Connections(pipeline.store, SWEEP_LIMITS);
    this.#syncOptions = { signal, allLogs, onProblem: (problem) => observer.log.warn(String(problem)) };
  }

  /** Stores and judges what webhooks told of. Gives the error of each event that it could not deal with. */
  async collect(events: ProviderEvent[]): Promise<Map<ProviderEvent, unknown>> {
    const errors = new Map<ProviderEvent, unknown>();
    const groups = groupBy(events, ({ address }) => sourceOf(address)).values();
    const ofOneRepo = (group: ProviderEvent[]): Promise<void> =>
      this.#collectFrom(group, errors).catch((error) => {
        for (const event of group) errors.set(event, error);
      });
    await pMap(groups, ofOneRepo, { concurrency: CALLS_AT_ONCE });
    return errors;
  }

  /** Brings findings up to date, and sends the answers that are due. */
  async follow(repo: string): Promise<void> {
    const { pipeline, queue, answering, observer } = this.#setting;
    const sql = await pipeline.store.postgres();
    if ((await streamNamed(sql, repo))?.unwatchedSince)
      await (await import('../events/intake.ts')).watch(pipeline.store, repo, await this.eventOptions());
    await pipeline.judge([repo]);
    await sql.locked(locksOn('follow', [repo]), async () => {
      const { issues, until } = await freshlyHit(sql, repo);
      await pipeline.find(issues);
      await markFound(sql, repo, until);
    });
    if (pipeline.investigator.hasModels) await queue.add('investigate', [{ data: { repo }, key: repo }]);
    await this.#answer(repo, answering, observer);
  }

  /** What a model still owes is taken up again after the next sweep. */
  async investigate(repo: string): Promise<void> {
    const { pipeline, answering, observer } = this.#setting;
    const owed = await pipeline.investigateWaiting([repo]);
    if (owed) observer.log.warn({ repo, issues: owed.issues }, `Investigations wait, as ${owed.why}`);
    await this.#answer(repo, answering, observer);
  }

  /** Finds what no webhook told of. */
  async sweep(source: string): Promise<void> {
    const { store } = this.#setting.pipeline;
    const sql = await store.postgres();
    const provider = await this.#sweeping.to(parseAddress(source) as Address);
    const { repo } = provider;
    await sql.locked(locksOn('sync', [repo]), async () => {
      const syncedUntil = (await reposNamed(sql, [repo]))[0]?.syncedUntil ?? 0;
      const isDeep = Math.floor(syncedUntil / DEEP_SWEEP_MS) < Math.floor(Date.now() / DEEP_SWEEP_MS);
      const sync = new Sync(store, provider, this.#syncOptions);
      try {
        // A period that stays the same lets the provider answer "not modified", which costs no call.
        await sync.backfill(isDeep ? {} : { since: syncedUntil - (syncedUntil % DEEP_SWEEP_MS) - DAY_MS });
        if (isDeep) await sync.checkRequests();
      } finally {
        await this.followUp(repo);
      }
      if (sync.miss) throw sync.miss;
    });
  }

  async tidy(): Promise<void> {
    const { pipeline, retentionDays, observer } = this.#setting;
    const jobs = await applyRetention(pipeline.store, retentionDays);
    if (jobs > 0) observer.log.info({ jobs }, 'Old logs expired');
  }

  /** Each machine has a decision log of its own, and `costs` reads them all from Postgres. */
  async shareDecisions(): Promise<void> {
    const { store, investigator } = this.#setting.pipeline;
    await takeInDecisions(await store.postgres(), investigator.cascade.log);
  }

  async eventOptions(): Promise<IntakeOptions> {
    const { pipeline, observer } = this.#setting;
    this.#eventOptions ??= {
      setup: await (await import('../events/setup.ts')).loadEventSetup(),
      cascade: pipeline.cascade,
      onNotice: (message) => observer.log.warn(message),
    };
    return this.#eventOptions;
  }

  followUp(repo: string): Promise<void> {
    return this.#setting.queue.add('follow', [{ data: { repo }, key: repo }]);
  }

  async #answer(repo: string, answering: Answering, { log }: Observer): Promise<void> {
    const { pipeline } = this.#setting;
    const { store } = pipeline;
    const { onProblem } = this.#syncOptions;
    const [known] = answering.comment || answering.rerun ? await reposNamed(await store.postgres(), [repo]) : [];
    const provider = known?.source ? await this.#connections.to(parseAddress(known.source) as Address) : undefined;
    await sendAnswers(pipeline, {
      ...answering,
      repo,
      provider,
      onProblem,
      onSent: (what) => log.info({ repo }, what),
    });
  }

  async #collectFrom(events: ProviderEvent[], errors: Map<ProviderEvent, unknown>): Promise<void> {
    const { pipeline, queue } = this.#setting;
    const { address } = events[0] as ProviderEvent;
    const jobs = events.flatMap((event) => (event.kind === 'job' ? event.job : []));
    const job = (jobs.find(({ status }) => status === 'failed') ?? jobs[0])?.id;
    const provider = await this.#connections.to({ ...address, job });
    const { repo } = provider;
    const sql = await pipeline.store.postgres();
    await this.#storeJobs(provider, events, errors);
    for (const event of events) {
      // Each has its own, so that what one run lacks fails no other.
      const sync = new Sync(pipeline.store, provider, this.#syncOptions);
      try {
        if (event.kind === 'request') await sync.checkRequest(event.request, event.isOpen);
        if (event.kind !== 'run') continue;
        await sync.take([await provider.run(event.run)]);
        if (sync.miss) throw sync.miss;
      } catch (error) {
        errors.set(event, error);
      }
    }
    await pipeline.judge([repo]);
    await this.followUp(repo);
    const source = await markHeard(sql, repo);
    if (source) await queue.add('sweep', [{ data: { source }, key: source }]);
  }

  async #storeJobs(provider: Provider, events: ProviderEvent[], errors: Map<ProviderEvent, unknown>): Promise<void> {
    const jobs = new Map<ProviderEvent, RemoteJob>();
    const complete = async (event: ProviderEvent): Promise<void> => {
      try {
        const job = event.kind === 'job' && (await provider.complete(event.job));
        if (job) jobs.set(event, job);
      } catch (error) {
        errors.set(event, error);
      }
    };
    await pMap(events, complete, { concurrency: CALLS_AT_ONCE });
    const { missed } = await collect(this.#setting.pipeline.store, provider, [...jobs.values()], this.#syncOptions);
    for (const [event, { id }] of jobs) if (missed.has(id)) errors.set(event, missed.get(id));
  }
}
