import type { Logger } from 'pino';
import type { VerdictReport } from '../../store/postgres/verdicts.ts';
import type { QueueName } from '../../store/queue.ts';

export type TaskOutcome = 'done' | 'put_back' | 'failed' | 'dead';

/** Hears what the service does, for its logs and metrics. */
export interface Observer {
  log: Logger;
  onTask(queue: QueueName, outcome: TaskOutcome): void;
  onVerdicts(verdicts: VerdictReport[]): void;
}
