import { type Event, lineOf } from '../../logs/events/event.ts';
import type { ClickHouse } from './engine.ts';
import { type BatchedJob, JobBatch } from './job-batch.ts';

export interface SortedEvent extends Event {
  kind: string;
  identity: number;
  answer: string;
}

/** Jobs whose lines are events. Each line has a row in `events` too, which is saved and undone with it. */
export class EventBatch extends JobBatch {
  readonly #events = new Map<number, SortedEvent[]>();

  /** Adds the lines of one job, and returns its slot. */
  addEvents(events: SortedEvent[]): number {
    for (const event of events) {
      const { n, time, source, level } = event;
      this.addLine({
        n,
        time,
        step: source,
        kind: /error|fatal/.test(level) ? 'error' : 'output',
        text: lineOf(event),
      });
    }
    const slot = this.endJob();
    this.#events.set(slot, events);
    return slot;
  }

  override async insert(clickhouse: ClickHouse, jobs: BatchedJob[]): Promise<void> {
    const rows = jobs.flatMap(({ slot, job }) =>
      (this.#events.get(slot) ?? []).map(({ n, time, source, level, kind, answer, identity }) => ({
        repo: job.repo,
        job_id: job.id,
        n,
        time: (time / 1000).toFixed(3),
        source,
        level,
        kind,
        answer,
        identity,
      })),
    );
    await clickhouse.insert('events', rows);
    await super.insert(clickhouse, jobs);
  }
}
