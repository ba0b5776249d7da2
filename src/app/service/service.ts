import { safeText } from '../../logs/read/redact.ts';
import { sourceOf } from '../../sources/providers/address.ts';
import { type Address, isTrouble, type ProviderEvent } from '../../sources/providers/provider.ts';
import { watchedRepos } from '../../store/postgres/syncing.ts';
import { type Failure, Queue, type QueueName } from '../../store/queue.ts';
import { undoInterruptedSaves } from '../../store/save-batch.ts';
import { Refusal } from '../errors.ts';
import type { Pipeline } from '../pipeline.ts';
import { inboxOf } from './inbox.ts';
import type { TaskOutcome } from './observer.ts';
import { type TaskSetting, Tasks } from './tasks.ts';

const COLLECTING = { batch: 100, concurrency: 2 };
const SHARE_DECISIONS_MS = 60_000;

export type ServiceSetting = Omit<TaskSetting, 'queue' | 'signal'>;

/** The queue and the work on it. Any number of processes may run one on the same servers. */
export class Service {
  readonly queue: Queue;
  readonly pipeline: Pipeline;
  readonly tasks: Tasks;
  readonly receive: (events: ProviderEvent[]) => Promise<void>;
  readonly #setting: ServiceSetting;
  readonly #stopping = new AbortController();
  readonly #timers: NodeJS.Timeout[] = [];

  private constructor(setting: ServiceSetting, queue: Queue) {
    this.#setting = setting;
    this.queue = queue;
    this.pipeline = setting.pipeline;
    this.tasks = new Tasks({ ...setting, queue, signal: this.#stopping.signal });
    this.receive = inboxOf(queue);
  }

  static async open(setting: ServiceSetting): Promise<Service> {
    const { pipeline, observer } = setting;
    pipeline.onVerdicts = (verdicts) => observer.onVerdicts(verdicts);
    await undoInterruptedSaves(pipeline.store);
    const onError = (error: Error): void => observer.log.error(safeText(String(error.message)));
    const service = new Service(setting, await Queue.open(await pipeline.store.postgres(), onError));
    await service.#every(SHARE_DECISIONS_MS, () => service.tasks.shareDecisions());
    return service;
  }

  async work(): Promise<void> {
    const { queue, tasks } = this;
    await queue.work<ProviderEvent>('collect', COLLECTING, async (events) => {
      const errors = await tasks.collect(events);
      return Promise.all(events.map((data) => this.#failureOf('collect', data, errors.get(data))));
    });
    const keyed: [QueueName, string, (key: string) => Promise<void>][] = [
      ['follow', 'repo', (repo) => tasks.follow(repo)],
      ['investigate', 'repo', (repo) => tasks.investigate(repo)],
      ['sweep', 'source', (source) => tasks.sweep(source)],
      ['tidy', 'all', () => tasks.tidy()],
    ];
    for (const [name, field, run] of keyed) {
      await queue.work<Record<string, string>>(name, { batch: 1, concurrency: 2 }, async ([data = {}]) => {
        const key = data[field] ?? '';
        return [await this.#failureOf(name, data, await run(key).catch((error) => error), key)];
      });
    }
  }

  /** Sweeps these repositories and all that send webhooks, now and from now on. */
  async sweepEvery(ms: number, addresses: Address[]): Promise<void> {
    await this.#every(ms, async () => {
      const watched = await watchedRepos(await this.pipeline.store.postgres());
      const sources = new Set([...addresses.map(sourceOf), ...watched.flatMap(({ source }) => source ?? [])]);
      await this.queue.add(
        'sweep',
        [...sources].map((source) => ({ data: { source }, key: source })),
      );
      for (const { repo, source } of watched) if (!source) await this.tasks.followUp(repo);
      await this.queue.add('tidy', [{ data: { all: 'all' }, key: 'all' }]);
    });
  }

  async stop(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    this.#stopping.abort();
    await this.queue.stop();
    await this.pipeline.idle();
    await this.tasks.shareDecisions();
  }

  async #every(ms: number, work: () => Promise<void>): Promise<void> {
    const tick = (): Promise<void> =>
      work().catch(({ message }: Error) => this.#setting.observer.log.error(safeText(message)));
    this.#timers.push(setInterval(tick, ms));
    await tick();
  }

  /** A rate limit or a stop is no fault of the task, and uses up none of its tries. */
  async #failureOf(name: QueueName, data: object, error: unknown, key?: string): Promise<Failure> {
    const { observer } = this.#setting;
    const outcome: TaskOutcome =
      error === undefined || isTrouble(error, 'gone')
        ? 'done'
        : isTrouble(error, 'limit') || error === this.#stopping.signal.reason
          ? 'put_back'
          : isTrouble(error, 'setup') || error instanceof Refusal
            ? 'dead'
            : 'failed';
    observer.onTask(name, outcome);
    if (outcome === 'done') return undefined;
    const why = safeText((error as Error).message || String(error));
    observer.log[outcome === 'put_back' ? 'info' : outcome === 'dead' ? 'error' : 'warn'](
      { queue: name, outcome, key },
      why,
    );
    if (outcome !== 'put_back') return { why, isFinal: outcome === 'dead' };
    const after = isTrouble(error, 'limit') ? (error.retryAt ?? Date.now() + 60_000) : undefined;
    await this.queue.add(name, [{ data, key, after }]);
    return undefined;
  }
}
