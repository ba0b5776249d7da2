import { basename } from 'node:path';
import { firstLineOf, wordingOf } from '../../logs/events/event.ts';
import { messageIn, shapeOfEvent, wordsOf } from '../../logs/events/shape.ts';
import { safeText } from '../../logs/read/redact.ts';
import { fingerprintOf } from '../../logs/symptoms/symptom.ts';
import { EventBatch, type SortedEvent } from '../../store/clickhouse/event-batch.ts';
import { identitiesIn, linesOfJobsEnding, type Span } from '../../store/clickhouse/events.ts';
import type { Job } from '../../store/job.ts';
import { markUnwatched } from '../../store/postgres/streams.ts';
import { removeJobs, saveBatch, undoInterruptedSaves } from '../../store/save-batch.ts';
import type { Store } from '../../store/store.ts';
import { Catalogue } from '../../triage/events/catalogue.ts';
import { EVENTS } from '../../triage/events/episode.ts';
import { NO_FILES, STREAM_JOB } from '../../triage/events/watch.ts';
import type { Identified } from './identities.ts';
import type { Asking } from './questions.ts';

const EVENTS_IN_A_JOB = 5000;
/** Ends the id of a job that holds one line which may have been cut. The whole line replaces it. */
const OPEN = '-open';

export interface Arrival {
  stream: string;
  /** Where the events came from. Their jobs are named after it. */
  file: string;
  events: Identified[];
  screen: Asking['screen'];
}

export function spanOf(repo: string, events: { time: number }[]): Span {
  const span = { repo, from: Number.POSITIVE_INFINITY, until: 0 };
  for (const { time } of events) [span.from, span.until] = [Math.min(span.from, time), Math.max(span.until, time + 1)];
  return span;
}

const digestOf = (events: { identity: number }[]): string =>
  fingerprintOf(events.map(({ identity }) => identity).join()).slice(0, 10);

function jobOf({ stream, file }: Arrival, events: SortedEvent[]): Job {
  const times = events.map(({ time }) => time).sort((a, b) => a - b);
  return {
    ...STREAM_JOB,
    repo: stream,
    id: `${safeText(basename(file))}@${digestOf(events)}${events[0]?.isOpen ? OPEN : ''}`,
    name: EVENTS,
    status: 'passed',
    // Logs expire by their job's time, so it is that of its latest events, but for a stray one from the future.
    time: times[Math.floor((times.length - 1) * 0.99)] as number,
    seconds: 0,
    log: 'whole',
    firstLine: events[0]?.n ?? 0,
    lastLine: events.at(-1)?.n ?? 0,
  };
}

/** Whether the last line of a file reads like the start of a known kind, and like no whole one. */
function isHalfWritten(shape: string, known: string[]): boolean {
  const words = wordsOf(shape);
  const fits = (other: string[]): boolean =>
    words.every(
      (word, at) =>
        other[at] === word || other[at] === '<*>' || (at === words.length - 1 && other[at]?.startsWith(word)),
    );
  const begun = known.map(wordsOf).filter(fits);
  const isWhole = (other: string[]): boolean =>
    other.length === words.length && [words.at(-1), '<*>'].includes(other.at(-1));
  return begun.length > 0 && !begun.some(isWhole);
}

/** Syslog's host and pid come before the message in a file, and after it once stored. */
function isStartOf(event: Identified, text: string): boolean {
  const ending = ` ${event.details}`;
  return firstLineOf(event).startsWith(text.endsWith(ending) ? text.slice(0, -ending.length) : text);
}

async function dropCutLines(store: Store, span: Span, events: Identified[]): Promise<void> {
  const open = await linesOfJobsEnding(store.clickhouse, span, OPEN);
  const cut = open.filter(({ id, text }) => {
    const begun = events.filter((event) => isStartOf(event, text));
    // The line may have been whole, and only begin as another does.
    return begun.length > 0 && !begun.some((event) => id.endsWith(digestOf([event]) + OPEN));
  });
  if (cut.length > 0)
    await removeJobs(
      store,
      cut.map(({ id }) => ({ repo: span.repo, id })),
    );
}

/**
 * Stores those of these events that are not there yet, as passed jobs, and returns them. `held` is a last line that
 * waits for its end. The caller holds the stream's lock.
 */
export async function saveEvents(store: Store, arrival: Arrival): Promise<{ saved: SortedEvent[]; held?: Identified }> {
  const { stream, events, screen } = arrival;
  if (events.length === 0) return { saved: [] };
  await undoInterruptedSaves(store);
  const span = spanOf(stream, events);
  const stored = await identitiesIn(store.clickhouse, span);
  const fresh = events.filter(({ identity }) => !stored.has(identity));
  if (fresh.length === 0) return { saved: [] };
  const catalogue = await Catalogue.of(store, stream);
  const shapes = fresh.map(shapeOfEvent);
  let held: Identified | undefined;
  if (fresh.at(-1)?.isOpen) {
    const known = [...catalogue.stored.map(({ kind }) => kind), ...new Set(shapes.slice(0, -1))];
    catalogue.kinds.learn(known);
    const messages = new Set(known.map((kind) => catalogue.kinds.of(messageIn(kind))));
    if (isHalfWritten(messageIn(shapes.at(-1) as string), [...messages])) {
      held = fresh.pop();
      shapes.pop();
    }
  }
  if (fresh.length === 0) return { saved: [], held };
  const kinds = catalogue.kinds.learn(shapes);
  const answers = await screen?.(fresh.map(wordingOf));
  const saved = fresh.map((event, at) => ({
    ...event,
    kind: kinds.of(shapes[at] as string),
    answer: answers?.[at] ?? '',
  }));
  await markUnwatched(await store.postgres(), stream, spanOf(stream, fresh).from, [...kinds.names]);
  await dropCutLines(store, span, events);
  const whole = saved.filter(({ isOpen }) => !isOpen).sort((a, b) => a.n - b.n);
  const parts = saved.filter(({ isOpen }) => isOpen).map((event) => [event]);
  for (let at = 0; at < whole.length; at += EVENTS_IN_A_JOB) parts.push(whole.slice(at, at + EVENTS_IN_A_JOB));
  const batch = new EventBatch(store.spool);
  try {
    const jobs = parts.map((part) => ({
      ...NO_FILES,
      job: jobOf(arrival, part),
      facts: {},
      slot: batch.addEvents(part),
    }));
    await saveBatch(store, batch, jobs);
  } finally {
    batch.discard();
  }
  return { saved, held };
}
