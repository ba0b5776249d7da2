import { type JobResult, PgBoss } from 'pg-boss';
import type { Postgres } from './postgres/sql.ts';

const DEAD = 'dead';
const YEAR_SECONDS = 365 * 86_400;
const STOP_TIMEOUT_MS = 20_000;

/** Tries go on for about four hours. A killed worker's tasks are free again once its heartbeat has been missed. */
const RETRIES = {
  retryLimit: 15,
  retryDelay: 1,
  retryBackoff: true,
  retryDelayMax: 3600,
  heartbeatSeconds: 10,
  expireInSeconds: 6 * 3600,
  deleteAfterSeconds: 3600,
  deadLetter: DEAD,
  notify: true,
};

/** `collect` has a task for each webhook. In the others, a task waits only once for each key. */
const QUEUES = ['collect', 'follow', 'investigate', 'sweep', 'tidy'] as const;
export type QueueName = (typeof QUEUES)[number];

export interface Task<Data = object> {
  data: Data;
  key?: string;
  /** Epoch milliseconds. */
  after?: number | undefined;
}

/** A task with no failure is done. One that `isFinal` goes to the dead letters without further tries. */
export type Failure = { why: string; isFinal: boolean } | undefined;

export interface QueueCounts {
  queue: string;
  waiting: number;
  running: number;
}

/** Tasks that were given up on for one reason. */
export interface DeadLetters {
  queue: string;
  why: string;
  tasks: number;
  /** The latest of them. */
  task: object;
  time: number;
}

const FROM_TASKS = 'FROM pgboss.job';

/** The work that any number of processes share, on pg-boss. */
export class Queue {
  readonly #boss: PgBoss;
  readonly #postgres: Postgres;

  private constructor(boss: PgBoss, postgres: Postgres) {
    this.#boss = boss;
    this.#postgres = postgres;
  }

  /** With `onError`, this process also looks after the queue, and may work on it. */
  static async open(postgres: Postgres, onError?: (error: Error) => void): Promise<Queue> {
    const supervise = onError !== undefined;
    const boss = new PgBoss({
      ...(await postgres.forQueue()),
      supervise,
      useListenNotify: supervise,
      schedule: false,
      superviseIntervalSeconds: 5,
      monitorIntervalSeconds: 5,
      maintenanceIntervalSeconds: 600,
    });
    await boss.on('error', onError ?? (() => {})).start();
    await boss.createQueue(DEAD, { retentionSeconds: YEAR_SECONDS });
    for (const name of QUEUES)
      await boss.createQueue(name, { ...RETRIES, policy: name === 'collect' ? 'standard' : 'short' });
    return new Queue(boss, postgres);
  }

  async add(name: QueueName, tasks: Task[]): Promise<void> {
    if (tasks.length === 0) return;
    await this.#boss.insert(
      name,
      tasks.map(({ data, key, after }) => ({
        data,
        ...(key && { singletonKey: key }),
        ...(after && { startAfter: new Date(after) }),
      })),
    );
  }

  /** `handle` gives a `Failure` for each task, in order. */
  async work<Data>(
    name: QueueName,
    { batch, concurrency }: { batch: number; concurrency: number },
    handle: (tasks: Data[]) => Promise<Failure[]>,
  ): Promise<void> {
    const options = {
      batchSize: batch,
      localConcurrency: concurrency,
      perJobResults: true,
      heartbeatRefreshSeconds: 2,
      // A retry's time comes with no notice.
      pollingIntervalSeconds: 1,
      notifyPollingIntervalSeconds: 1,
      ...(batch > 1 && { burstWhenBatchFull: true }),
    } as const;
    await this.#boss.work(name, options, async (jobs): Promise<JobResult[]> => {
      const failures = await handle(jobs.map(({ data }) => data as Data));
      return jobs.map(({ id }, index) => {
        const failure = failures[index];
        if (!failure) return { id, status: 'completed' };
        return { id, status: failure.isFinal ? 'deadletter' : 'failed', output: { message: failure.why } };
      });
    });
  }

  async report(): Promise<{ queues: QueueCounts[]; deadLetters: DeadLetters[] }> {
    return { queues: await this.#counts(), deadLetters: await this.#deadLetters() };
  }

  #counts(): Promise<QueueCounts[]> {
    return this.#postgres.query(
      `SELECT queue, (SELECT count(*) ${FROM_TASKS} WHERE name = queue AND state < 'active') AS waiting,
         (SELECT count(*) ${FROM_TASKS} WHERE name = queue AND state = 'active') AS running FROM unnest($1::text[]) queue`,
      [QUEUES],
    );
  }

  #deadLetters(): Promise<DeadLetters[]> {
    return this.#postgres.query(
      `SELECT queue, max(why) AS why, count(*) AS tasks, (array_agg(data ORDER BY created_on DESC))[1] AS task, max(created_on) AS time
       FROM (SELECT source_name AS queue, data, created_on, coalesce(source_output->>'message', source_output#>>'{value,message}', 'unknown') AS why
         ${FROM_TASKS} WHERE name = $1 AND state < 'active') dead
       GROUP BY queue, regexp_replace(why, '\\d{4,}', '', 'g') ORDER BY time DESC`,
      [DEAD],
    );
  }

  /** Puts all dead letters back, and says how many. */
  retryDead(): Promise<number> {
    return this.#boss.redrive(DEAD, { limit: 2 ** 31 - 1 });
  }

  async clearDead(): Promise<number> {
    return this.#boss.deleteQueuedJobs(DEAD);
  }

  /** The webhooks whose work is not done, dead ones too. */
  async unfinishedWebhooks(): Promise<Task[]> {
    return this.#postgres.query(
      `SELECT data ${FROM_TASKS} WHERE state < 'completed' AND (name = 'collect' OR name = $1 AND source_name = 'collect')`,
      [DEAD],
    );
  }

  /** Lets running tasks end. Any that takes too long is tried again later. */
  stop(): Promise<void> {
    return this.#boss.stop({ graceful: true, timeout: STOP_TIMEOUT_MS });
  }
}
