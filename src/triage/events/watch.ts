import { BREAK, NO_SOURCE, wordingIn } from '../../logs/events/event.ts';
import { differInAName } from '../../logs/events/kinds.ts';
import { WITH } from '../../logs/events/shape.ts';
import { fingerprintOf } from '../../logs/symptoms/symptom.ts';
import { eventLines, FOREVER, failedJobsOf, hoursAnswered } from '../../store/clickhouse/events.ts';
import { type BatchedJob, JobBatch } from '../../store/clickhouse/job-batch.ts';
import type { Job, JobKey } from '../../store/job.ts';
import { markWatched, streamNamed } from '../../store/postgres/streams.ts';
import { saveBatch } from '../../store/save-batch.ts';
import type { Store } from '../../store/store.ts';
import { Catalogue } from './catalogue.ts';
import { type Departure, departuresIn, pictureOf } from './departures.ts';
import { type Episode, EVENTS, HOUR_MS } from './episode.ts';

export interface WatchOptions {
  /** The answers of screening that are raised, each with its title. */
  raised: Map<string, string>;
  /** Puts the stream's question about an event, if it has one. */
  ask?: ((wording: string) => Promise<string>) | undefined;
}

/** A stream whose messages are free text would open an issue for each. The rest share one. */
const MAX_NEW_KINDS = 50;
const TOO_MANY = 'More new kinds than can be listed';
const LABELS = { new: 'New kind', surge: 'Surge', silence: 'Silence' };

/** What all the jobs of a stream have in common. */
export const STREAM_JOB = {
  nameInLog: '',
  workflow: EVENTS,
  commit: '',
  base: '',
  branch: '',
  pullRequest: 0,
  run: EVENTS,
} satisfies Partial<Job>;

/** How a job counts as read that has no files. */
export const NO_FILES = { steps: [], sizes: [], digest: '', faults: 0, isFinal: true };

const gravityOf = (isError: boolean): Episode['gravity'] => (isError ? 'error' : 'below error');

/** An event's first line. Of the lines below it, only what they add to its kind is worth a title. */
function headlineOf(wording: string, kind: string): string {
  const [line = '', ...below] = wording.split(BREAK);
  const outcomes = below.length > 0 ? kind.split(WITH).slice(1) : [];
  return [line, ...outcomes.filter((outcome) => !line.includes(outcome))].join(' ');
}

/** Turns departures into episodes, each under the name that its like was given before. */
class Episodes {
  readonly added: Omit<BatchedJob, 'slot'>[] = [];
  readonly #store: Store;
  readonly #repo: string;
  readonly #catalogue: Catalogue;
  readonly #options: WatchOptions;
  readonly #ids: Set<string>;
  /** One episode of each way in which each kind has departed. */
  readonly #earlier: Episode[];
  readonly #surges: { time: number; facts: Episode }[];
  #newKinds = 0;

  constructor(
    store: Store,
    repo: string,
    catalogue: Catalogue,
    options: WatchOptions,
    jobs: { id: string; time: number; facts: object }[],
  ) {
    [this.#store, this.#repo, this.#catalogue, this.#options] = [store, repo, catalogue, options];
    this.#ids = new Set(jobs.map(({ id }) => id));
    this.#surges = jobs
      .map(({ time, facts }) => ({ time, facts: facts as Episode }))
      .filter(({ facts }) => facts.what === 'surge');
    const episodes = jobs.map(({ facts }) => facts as Episode).filter(({ what }) => what);
    this.#earlier = [...new Map(episodes.map((each) => [`${each.what} ${each.gravity} ${each.kind}`, each])).values()];
  }

  like({ what, kind, isError }: Omit<Departure, 'from' | 'until'>, { nearly = false } = {}): Episode | undefined {
    const isSame = (other: Episode): boolean =>
      what === 'answer' || what === 'flood'
        ? other.kind === kind
        : this.#catalogue.widest(other.kind) === kind || (nearly && differInAName(other.kind, kind));
    return this.#earlier.find((other) => other.what === what && other.gravity === gravityOf(isError) && isSame(other));
  }

  /** A message whose place for a name has had too few is several kinds, and they surge together. */
  #surgeBeside({ what, kind, isError, from }: Departure): Episode | undefined {
    if (what !== 'surge') return undefined;
    return this.#surges.find(
      ({ time, facts }) =>
        Math.abs(time - from) <= HOUR_MS && facts.gravity === gravityOf(isError) && differInAName(facts.kind, kind),
    )?.facts;
  }

  async add(departure: Departure): Promise<void> {
    const { what, kind, isError, from, until } = departure;
    // The first few names in a new kind are not yet known for names.
    const like =
      this.like(departure) ?? this.like(departure, { nearly: what === 'new' }) ?? this.#surgeBeside(departure);
    if (what === 'new' && !like && ++this.#newKinds > MAX_NEW_KINDS)
      return this.add({ ...departure, what: 'flood', kind: TOO_MANY, isError: false });
    const identity = { what, kind, subject: like?.subject ?? kind, gravity: gravityOf(isError) };
    const hour = new Date(from).toISOString().slice(0, 13);
    const id = `${what}-${hour}-${fingerprintOf(identity.gravity + identity.subject).slice(0, 8)}`;
    if (this.#ids.has(id)) return;
    const [example] = await eventLines(
      this.#store.clickhouse,
      { repo: this.#repo, ...(what === 'silence' ? { from: 0, until: from } : { from, until }) },
      this.#catalogue.selectionOf([identity]),
      { limit: 1, order: what === 'silence' ? 'DESC' : 'ASC' },
    );
    const wording = example?.text ? wordingIn(example.text, example.source) : kind;
    const facts: Episode = {
      ...identity,
      title: like?.title ?? this.#titleOf(departure, wording),
      asked: like?.asked ?? (what in LABELS ? ((await this.#options.ask?.(wording)) ?? '') : ''),
    };
    const time = what === 'new' ? (example?.time ?? from) : from;
    const name = what === 'flood' ? 'all sources' : (example?.source ?? NO_SOURCE);
    const job: Job = {
      ...STREAM_JOB,
      repo: this.#repo,
      id,
      name,
      status: 'failed',
      time,
      seconds: (until - time) / 1000,
      log: 'none',
      firstLine: 0,
      lastLine: 0,
    };
    this.#ids.add(id);
    if (what === 'surge') this.#surges.push({ time, facts });
    if (like?.kind !== kind) this.#earlier.push(facts);
    this.added.push({ job, facts, steps: [] });
  }

  #titleOf({ what, kind }: Departure, wording: string): string {
    if (what === 'flood') return kind || 'Surge: all kinds of event at once';
    return what === 'answer'
      ? (this.#options.raised.get(kind) as string)
      : `${LABELS[what]}: ${what === 'new' ? headlineOf(wording, kind) : kind}`;
  }
}

/**
 * Compares a stream's latest events with its past, and stores and returns an episode for each hour of each departure.
 * All follows from what is stored, so neither the order of the events nor a kill matters. The caller holds the stream's lock.
 */
export async function watchStream(store: Store, repo: string, options: WatchOptions): Promise<JobKey[]> {
  const sql = await store.postgres();
  const since = (await streamNamed(sql, repo))?.unwatchedSince;
  if (!since) return [];
  const catalogue = await Catalogue.of(store, repo);
  const episodes = new Episodes(store, repo, catalogue, options, await failedJobsOf(store.clickhouse, repo));
  const picture = await pictureOf(store, repo, since, catalogue);
  const departures = departuresIn(picture, since, (tally) => episodes.like({ ...tally, what: 'new' }) !== undefined);
  const span = { ...FOREVER, repo, from: since };
  const answered =
    options.raised.size > 0 ? await hoursAnswered(store.clickhouse, span, [...options.raised.keys()]) : [];
  for (const { answer, first } of answered) {
    const until = first - (first % HOUR_MS) + HOUR_MS;
    departures.push({ what: 'answer', kind: answer, isError: false, from: first, until });
  }
  for (const departure of departures) await episodes.add(departure);
  const batch = new JobBatch(store.spool);
  const jobs = episodes.added.map((episode) => ({ ...NO_FILES, ...episode, slot: batch.endJob() }));
  await saveBatch(store, batch, jobs).finally(() => batch.discard());
  await markWatched(sql, repo);
  return jobs.map(({ job }) => job);
}
