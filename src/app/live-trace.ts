import type { Step } from '../investigate/planning/trace.ts';
import { dropLiveTrace, liveTraceOf, saveLiveTrace } from '../store/postgres/live-traces.ts';
import type { Sql } from '../store/postgres/sql.ts';

const HEARTBEAT_SECONDS = 5;
const SILENT_SECONDS = 4 * HEARTBEAT_SECONDS;

/** Runs an investigation with its steps on view to every process. Failing to show them never fails the work. */
export async function withLiveTrace<T>(
  sql: Sql,
  issue: number,
  work: (onTrace: (steps: Step[]) => void) => Promise<T>,
): Promise<T> {
  let steps: Step[] = [];
  let written: Promise<void> = Promise.resolve();
  const write = (): void => {
    written = written.then(() => saveLiveTrace(sql, issue, steps)).catch(() => {});
  };
  const heartbeat = setInterval(write, HEARTBEAT_SECONDS * 1000);
  write();
  try {
    return await work((latest) => {
      steps = latest;
      write();
    });
  } finally {
    clearInterval(heartbeat);
    await written.then(() => dropLiveTrace(sql, issue)).catch(() => {});
  }
}

/** The steps so far, if the issue is being investigated now. */
export const stepsSoFar = (sql: Sql, issue: number): Promise<Step[] | undefined> =>
  liveTraceOf<Step>(sql, issue, SILENT_SECONDS);
