import { safeText } from '../logs/read/redact.ts';
import { readSource } from '../sources/files.ts';
import { type JobDetails, type JobInput, Skipped } from '../sources/job-input.ts';
import { Problem } from '../sources/problem.ts';
import { isInFiles, type ReadAhead, readAhead } from '../sources/read-ahead.ts';
import { type JobsRead, type ReadJob, readJob, sizesOf } from '../sources/read-job.ts';
import { JobBatch } from '../store/clickhouse/job-batch.ts';
import { MAX_KEY_CHARS } from '../store/clickhouse/jobs.ts';
import { lineCount } from '../store/clickhouse/lines.ts';
import { type JobKey, keyOf } from '../store/job.ts';
import { type LedgerEntry, storedEntries } from '../store/postgres/ledger.ts';
import { streamNames } from '../store/postgres/streams.ts';
import { saveBatch, undoInterruptedSaves } from '../store/save-batch.ts';
import type { Store } from '../store/store.ts';
import { THREADS } from '../threads.ts';
import { groupBy } from '../triage/history.ts';

const BATCH_BYTES = 32 * 2 ** 20;
const BATCH_JOBS = 2000;
/** Manifest rows that are looked up in the ledger together. */
const LOOKUP_ROWS = 2000;

/** Less input than this is read before threads could start. */
const THREADS_FROM_BYTES = 8 * 2 ** 20;
/** Copying a larger log's rows from a thread would cost more than the thread gains. */
const THREAD_INPUT_BYTES = 128 * 2 ** 20;
/** Enough that no thread idles while a batch is saved, or a long log is read. */
const JOBS_AHEAD = 32 * THREADS;

export interface IngestOptions {
  /** For jobs outside a manifest. It wins over what their logs say. */
  given: JobDetails;
  onProblem(problem: Problem): void;
  onProgress?: (progress: { jobs: number; knownJobs: number; lines: number }) => void;
}

export interface Ingested {
  /** Every job that the sources name, whether stored now or before. */
  jobs: LedgerEntry[];
  /** A commit of each repository that was read, or ''. */
  commits: Map<string, string>;
  /** Read by this run. */
  lines: number;
  cutShort: string[];
  skipped: string[];
}

const isSameJob = (stored: JobDetails, { name, status, time }: JobDetails): boolean =>
  stored.name === name && stored.status === status && stored.time === time;

/** A job is read again only if that could give more: it had a fault, or its files are all there and have changed size. */
function isUpToDate(stored: LedgerEntry, input: JobInput): boolean {
  const sizes = sizesOf(input);
  return (
    stored.faults === 0 &&
    (sizes.includes(-1) || sizes.length < stored.sizes.length || sizes.join() === stored.sizes.join())
  );
}

const bytesOf = (input: JobInput): number => sizesOf(input).reduce((sum, size) => sum + size, 0);

/** Reads jobs into batches, and saves one batch while it fills the next. */
export class Ingestion {
  readonly result: Ingested = { jobs: [], commits: new Map(), lines: 0, cutShort: [], skipped: [] };
  readonly #store: Store;
  readonly #options: IngestOptions;
  readonly #streams: Set<string>;
  readonly #seen = new Map<string, LedgerEntry>();
  #rows: JobInput[] = [];
  #dueBytes = 0;
  readonly #ahead: { input: JobInput; read: Promise<ReadAhead> }[] = [];
  #batch: JobBatch;
  #pending: (ReadJob & { isFinal: boolean })[] = [];
  #keyChars = 0;
  #saving: Promise<void> = Promise.resolve();
  #progress = { jobs: 0, knownJobs: 0, lines: 0 };

  private constructor(store: Store, options: IngestOptions, streams: string[]) {
    this.#store = store;
    this.#streams = new Set(streams);
    this.#options = options;
    this.#batch = new JobBatch(store.spool);
  }

  /** Stores all that `fill` adds. */
  static async of(store: Store, options: IngestOptions, fill: (into: Ingestion) => Promise<void>): Promise<Ingested> {
    const ingestion = new Ingestion(store, options, await streamNames(await store.postgres()));
    try {
      await fill(ingestion);
      await ingestion.#catchUp();
      await ingestion.#flush();
      await ingestion.#saving;
      return ingestion.result;
    } finally {
      // A save in flight must end before the store is closed under it.
      await ingestion.#saving.catch(() => undefined);
      for (const { read } of ingestion.#ahead)
        await read.then(({ rows }) => ingestion.#batch.take(rows)).catch(() => {});
      ingestion.#batch.discard();
    }
  }

  async add(input: JobInput): Promise<void> {
    this.#progress.knownJobs++;
    if (input.given.id === undefined) await this.#readAll([{ ...input, given: this.#options.given }]);
    else if (this.#rows.push(input) >= LOOKUP_ROWS) await this.readRows();
  }

  async readRows(): Promise<void> {
    const rows = this.#rows.splice(0);
    if (rows.length === 0) return;
    await this.#catchUp();
    const stored = await this.#stored(rows.map(({ given }) => given as JobKey));
    const due = new Map<string, JobInput>();
    for (const input of rows) {
      const key = keyOf(input.given as JobKey);
      const entry = this.#seen.get(key) ?? stored.get(key);
      const earlier = due.get(key)?.given ?? entry;
      if (earlier && !isSameJob(earlier, input.given)) {
        const cause = `id "${earlier.id}" is already taken by another job of ${earlier.repo}; each attempt needs its own`;
        this.#options.onProblem(new Problem(input.origin.file, cause, input.origin.row));
      } else if (due.has(key)) this.#progress.jobs++;
      else if (entry && (this.#seen.has(key) || isUpToDate(entry, input))) this.#note(entry, input.given.commit);
      else due.set(key, input);
    }
    // A repository's logs repeat each other, and compress far better in one batch.
    await this.#readAll([...groupBy([...due.values()], ({ given }) => given.repo).values()].flat());
  }

  async #readAll(inputs: JobInput[]): Promise<void> {
    this.#dueBytes += inputs.reduce((sum, input) => sum + bytesOf(input), 0);
    for (const input of inputs) {
      if (this.#dueBytes < THREADS_FROM_BYTES || bytesOf(input) > THREAD_INPUT_BYTES || !isInFiles(input))
        await this.read(input);
      else {
        const read = readAhead(input, this.#store.spool);
        // Its failure is thrown when its turn comes.
        read.catch(() => undefined);
        this.#ahead.push({ input, read });
        await this.#catchUp(JOBS_AHEAD);
      }
    }
  }

  /** Takes in what threads have read, in order, until only `left` jobs are ahead. */
  async #catchUp(left = 0): Promise<void> {
    for (const next of this.#ahead.slice(0, Math.max(0, this.#ahead.length - left))) {
      const read = await next.read;
      this.#ahead.shift();
      this.#batch.take(read.rows);
      await this.#accept(next.input, read, false);
    }
  }

  #note(entry: LedgerEntry, commit = ''): void {
    const { jobs, commits } = this.result;
    if (!this.#seen.has(keyOf(entry))) jobs.push(entry);
    this.#seen.set(keyOf(entry), entry);
    if (!commits.get(entry.repo)) commits.set(entry.repo, commit);
    this.#progress.jobs++;
    this.#options.onProgress?.({ ...this.#progress, lines: this.result.lines });
  }

  /** A job that `isFinal` never replaces one that is stored. */
  async read(input: JobInput, { isFinal = false } = {}): Promise<void> {
    await this.#catchUp();
    await this.#accept(input, await readJob(input, this.#batch), isFinal);
  }

  async #accept(input: JobInput, { jobs, problems }: JobsRead, isFinal: boolean): Promise<void> {
    const { file, row } = input.origin;
    for (const problem of problems) {
      this.#options.onProblem(row === undefined ? problem : new Problem(file, String(problem), row));
    }
    for (const read of jobs.filter(({ job }) => !this.#seen.has(keyOf(job)))) {
      const { job, sizes, digest, faults } = read;
      if (this.#streams.has(job.repo)) {
        this.#options.onProblem(new Problem(file, `${job.repo} is a stream of events. Give CI jobs another name`, row));
        continue;
      }
      this.#pending.push({ ...read, isFinal });
      this.#keyChars += keyOf(job).length;
      this.result.lines += lineCount(job);
      if (job.log === 'cut-short' && faults === 0) this.result.cutShort.push(safeText(input.log[0]?.name ?? file));
      this.#note({ ...job, sizes, digest, faults }, job.commit);
    }
    if (this.#batch.bytes >= BATCH_BYTES || this.#pending.length >= BATCH_JOBS || this.#keyChars >= MAX_KEY_CHARS)
      await this.#flush();
  }

  async #stored(keys: JobKey[]): Promise<Map<string, LedgerEntry>> {
    return new Map((await storedEntries(await this.#store.postgres(), keys)).map((entry) => [keyOf(entry), entry]));
  }

  async #flush(): Promise<void> {
    const [batch, pending] = [this.#batch, this.#pending];
    [this.#batch, this.#pending, this.#keyChars] = [new JobBatch(this.#store.spool), [], 0];
    await this.#saving;
    this.#saving = saveBatch(this.#store, batch, pending).finally(() => batch.discard());
    // Its failure is thrown when the next batch, or the end, waits for it.
    this.#saving.catch(() => undefined);
  }
}

/** Stores the jobs of these sources. A bad input is reported and fails alone. */
export async function ingest(store: Store, sources: string[], options: IngestOptions): Promise<Ingested> {
  await undoInterruptedSaves(store);
  return Ingestion.of(store, options, async (ingestion) => {
    for (const source of sources) {
      for await (const item of readSource(source)) {
        if (item instanceof Problem) options.onProblem(item);
        else if (item instanceof Skipped) ingestion.result.skipped.push(safeText(item.file));
        else await ingestion.add(item);
      }
      await ingestion.readRows();
    }
  });
}
