import type { Cascade } from '../../decide/cascade.ts';
import type { Event } from '../../logs/events/event.ts';
import { FOREVER, failedJobsOf, volumeOf } from '../../store/clickhouse/events.ts';
import type { JobKey } from '../../store/job.ts';
import { locksOn } from '../../store/postgres/locks.ts';
import { reposNamed } from '../../store/postgres/repos.ts';
import { streamNamed } from '../../store/postgres/streams.ts';
import type { Store } from '../../store/store.ts';
import { Catalogue } from '../../triage/events/catalogue.ts';
import { HOUR_MS } from '../../triage/events/episode.ts';
import { LEAST_PAST } from '../../triage/events/routine.ts';
import { watchStream } from '../../triage/events/watch.ts';
import { Refusal } from '../errors.ts';
import { Identities } from './identities.ts';
import { streamFor } from './naming.ts';
import { type Asking, askingOf, UNSETTLED } from './questions.ts';
import { saveEvents, spanOf } from './save.ts';
import type { EventSetup } from './setup.ts';

export interface IntakeOptions {
  setup: EventSetup;
  cascade: Cascade;
  onNotice(message: string): void;
}

/** What came of one input. */
export interface StreamReport {
  stream: string;
  file: string;
  /** Read, and of those, stored for the first time. */
  events: number;
  stored: number;
  /** In the whole stream. */
  kinds: number;
  isLearning: boolean;
  /** Screened events that wait for a person. */
  unsettled: number;
  /** The episodes that were just found, and those in the time that the input has covered since its last report. */
  jobs: JobKey[];
}

const inTurn = async <T>(store: Store, stream: string, work: () => Promise<T>): Promise<T> =>
  (await store.postgres()).locked(locksOn('sync', [stream]), work);

/** Stores an episode for each way in which a stream's latest events leave its routine. */
export async function watch(store: Store, stream: string, { setup, cascade, onNotice }: IntakeOptions): Promise<void> {
  const asking = await askingOf(setup.of(stream), cascade, onNotice);
  await inTurn(store, stream, () => watchStream(store, stream, asking));
}

/** Takes the events of one input into their stream, a batch at a time. It may be given another store each time. */
export class Intake {
  readonly file: string;
  readonly #options: IntakeOptions;
  readonly #identities = new Identities();
  #stream: string | undefined;
  #asking: Asking | undefined;
  #ends: { time: number }[] = [];
  readonly #counts = { events: 0, stored: 0, unsettled: 0 };

  constructor(file: string, stream: string | undefined, options: IntakeOptions) {
    this.file = file;
    this.#stream = stream;
    this.#options = options;
  }

  async add(store: Store, read: Event[]): Promise<void> {
    if (read.length === 0) return;
    const { setup, cascade, onNotice } = this.#options;
    this.#stream ??= await streamFor(store, this.file, read);
    const stream = this.#stream;
    const sql = await store.postgres();
    if (!(await streamNamed(sql, stream)) && (await reposNamed(sql, [stream])).length > 0)
      throw new Refusal(`${stream} holds CI jobs. Give the stream of events another name.`);
    this.#asking ??= await askingOf(setup.of(stream), cascade, onNotice);
    const events = read.map((event) => this.#identities.of(event));
    const arrival = { stream, file: this.file, events, screen: this.#asking.screen };
    const { saved, held } = await inTurn(store, stream, () => saveEvents(store, arrival));
    if (held) onNotice(`${this.file}:${held.n}: the last line looks half written, so it waits for its newline`);
    const { from, until } = spanOf(stream, [...this.#ends, ...events]);
    this.#ends = [{ time: from }, { time: until - 1 }];
    this.#counts.events += events.length - (held ? 1 : 0);
    this.#counts.stored += saved.length;
    this.#counts.unsettled += saved.filter(({ answer }) => answer === UNSETTLED).length;
  }

  /** Watches the stream. Nothing, if no event has come. */
  async report(store: Store): Promise<StreamReport | undefined> {
    const stream = this.#stream;
    if (stream === undefined || this.#ends.length === 0) return undefined;
    const added = await inTurn(store, stream, () => watchStream(store, stream, this.#asking as Asking));
    const { from, until } = spanOf(stream, this.#ends);
    this.#ends = [{ time: until - 1 }];
    const episodes = await failedJobsOf(store.clickhouse, stream);
    const catalogue = await Catalogue.of(store, stream);
    const isShort = async (): Promise<boolean> =>
      (await volumeOf(store.clickhouse, { ...FOREVER, repo: stream }, {})).all <= LEAST_PAST;
    return {
      ...this.#counts,
      stream,
      file: this.file,
      kinds: new Set(catalogue.stored.map(({ kind, isError }) => `${isError}${catalogue.widest(kind)}`)).size,
      isLearning: this.#counts.events <= LEAST_PAST && (await isShort()),
      jobs: [...added, ...episodes.filter(({ time }) => time >= from - (from % HOUR_MS) && time < until)],
    };
  }
}
