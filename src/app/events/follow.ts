import { setTimeout as sleep } from 'node:timers/promises';
import type { Bytes } from '../../logs/read/decode.ts';
import { problemWith } from '../../sources/problem.ts';
import type { Found } from '../investigations.ts';
import type { Lease } from '../lease.ts';
import { type TriageReport, type TriageRequest, triage } from '../triage.ts';
import { Intake } from './intake.ts';
import { BATCH_EVENTS, Reading, type ReadOptions } from './read.ts';

const NAME = 'stdin';
/** Longer than a lease stays idle, so that other commands get the folder even under a steady trickle. */
const GATHER_MS = 2000;
/** An input that never pauses is still judged this often. */
const LONGEST_UNJUDGED_MS = 60_000;
/** After this long, no more of a stack trace is to come. */
const QUIET_MS = 500;

export interface Following {
  input: Bytes;
  lease: Lease;
  stopped: Promise<void>;
  request: TriageRequest;
  /** Hears of each round, with only the verdicts that no earlier one had. */
  onReport(report: TriageReport, isLast: boolean): Promise<void>;
}

/**
 * Triages a stream as it comes, until it ends or is stopped. Only time spent waiting for input counts towards a round,
 * so a file that is piped in is judged whole, as if it had been named.
 */
export async function follow(
  { input, lease, stopped, request, onReport }: Following,
  options: ReadOptions,
): Promise<void> {
  const intake = new Intake(NAME, options.stream, options);
  const reading = new Reading(NAME, options.setup.of(options.stream), undefined, options);
  const { reader } = reading;
  const chunks = reading.chunksOf(input);
  const told = new Set<string>();
  const issues = new Map<number, Found>();
  const save = (): Promise<void> => lease.use((store) => intake.add(store, reader.take()));
  const judge = async (isLast: boolean): Promise<void> => {
    await save();
    const report = await lease.use((store) => triage(store, { ...request, sources: [], intake }));
    const verdicts = report.verdicts.filter(({ id }) => !told.has(id));
    for (const { id } of verdicts) told.add(id);
    for (const found of report.issues) issues.set(found.issue.id, found);
    await onReport({ ...report, verdicts, issues: [...issues.values()] }, isLast);
  };
  let isStopped = false;
  let wake = (): void => {};
  void stopped.then(() => {
    isStopped = true;
    wake();
  });
  let next = chunks.next();
  let round: { waited: number; began: number } | undefined;
  let heardAt = 0;
  while (!isStopped) {
    const [started, waiting] = [performance.now(), new AbortController()];
    wake = () => waiting.abort();
    const pause = sleep(round ? GATHER_MS - round.waited : 2 ** 31 - 1, undefined, waiting).catch(() => undefined);
    const step = await Promise.race([next, pause]);
    waiting.abort();
    if (step?.done) break;
    if (round) round.waited += performance.now() - started;
    if (step) heardAt = performance.now();
    if (step) round ??= { waited: 0, began: performance.now() };
    if (round && (!step || round.waited >= GATHER_MS || performance.now() - round.began >= LONGEST_UNJUDGED_MS)) {
      round = undefined;
      try {
        reader.refuseUndated();
      } catch (error) {
        options.onProblem(problemWith(NAME, error));
        break;
      }
      if (performance.now() - heardAt >= QUIET_MS) reader.settle();
      if (!isStopped) await judge(false);
      if (reader.isWaiting) round = { waited: 0, began: performance.now() };
    } else if (reader.ready >= BATCH_EVENTS) await save();
    if (step) next = chunks.next();
  }
  reader.settle();
  await judge(true);
}
