import type { MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import type { Logger } from 'pino';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Observer, TaskOutcome } from '../app/service/observer.ts';
import type { VerdictReport } from '../store/postgres/verdicts.ts';
import type { Queue, QueueName } from '../store/queue.ts';

/** They are polled. */
const UNLOGGED = ['/healthz', '/metrics', '/api/issues/:id/activity'];

/** One process's logs and Prometheus metrics. */
export class Monitor implements Observer {
  readonly log: Logger;
  readonly #registry = new Registry();
  readonly #requests = new Histogram(this.#metric('http_request_seconds', 'Time to answer', ['route', 'status']));
  readonly #tasks = new Counter(this.#metric('tasks_total', 'Tries of tasks', ['queue', 'outcome']));
  readonly #verdicts = new Counter(this.#metric('verdicts_total', 'Failed jobs judged', ['verdict', 'tier']));
  readonly #queued = new Gauge(this.#metric('queue_tasks', 'Tasks in the shared queue', ['queue', 'state']));
  readonly #dead = new Gauge(this.#metric('dead_letters', 'Tasks that were given up on', []));

  constructor(log: Logger) {
    this.log = log;
    collectDefaultMetrics({ register: this.#registry });
  }

  onTask(queue: QueueName, outcome: TaskOutcome): void {
    this.#tasks.inc({ queue, outcome });
  }

  onVerdicts(verdicts: VerdictReport[]): void {
    for (const { repo, id, verdict, issues, blame, settledBy } of verdicts) {
      this.#verdicts.inc({ verdict, tier: settledBy });
      this.log.info({ repo, job: id, verdict, issues, blame }, 'Verdict');
    }
  }

  /** It notes the route's pattern, since a path or a query may hold anything. */
  readonly requests: MiddlewareHandler = async (context, next) => {
    const start = performance.now();
    await next();
    const [route, { status }, ms] = [routePath(context, -1), context.res, performance.now() - start];
    this.#requests.observe({ route, status }, ms / 1000);
    if (!UNLOGGED.includes(route))
      this.log.info({ method: context.req.method, route, status, ms: Math.round(ms) }, 'Request');
  };

  /** With Postgres down, this process's own figures matter most. */
  async metrics(queue: Queue): Promise<Response> {
    const report = await queue.report().catch(() => undefined);
    this.#queued.reset();
    for (const counts of report?.queues ?? [])
      for (const state of ['waiting', 'running'] as const)
        this.#queued.set({ queue: counts.queue, state }, counts[state]);
    if (report) this.#dead.set(report.deadLetters.reduce((sum, { tasks }) => sum + tasks, 0));
    return new Response(await this.#registry.metrics(), { headers: { 'content-type': this.#registry.contentType } });
  }

  #metric(
    name: string,
    help: string,
    labelNames: string[],
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } {
    return { name: `culprit_${name}`, help, labelNames, registers: [this.#registry] };
  }
}
