import { BadInput } from '../../logs/bad-input.ts';
import { ANALYSED_LINE_CHARS, type Line, type Quote } from '../../logs/line.ts';
import type { FailedTest } from '../../logs/symptoms/from-test.ts';
import { type Job, type JobKey, keyOf } from '../job.ts';
import type { ClickHouse } from './engine.ts';
import { AMONG_JOBS, among, MAX_KEY_CHARS } from './jobs.ts';
import { feedLines, type LinePage } from './line-pages.ts';

/** Lines fetched by one query. */
export const PAGE_LINES = 100_000;

const CUT_TEXT = 'if(length(text) > {chars:UInt32}, leftUTF8(text, {chars:UInt32}), text)';

export const lineCount = (job: Job): number => (job.lastLine > 0 ? job.lastLine - job.firstLine + 1 : 0);

export const linesIn = (jobs: readonly Job[]): number => jobs.reduce((sum, job) => sum + lineCount(job), 0);

/** Jobs, and the range of line numbers to read of them. */
interface Page {
  jobs: Job[];
  from: number;
  to: number;
}

/** Small jobs share a page, since each query unpacks whole blocks. A large job takes several. */
function* pagesOf(jobs: readonly Job[]): Generator<Page> {
  let shared: Job[] = [];
  let [size, keyChars] = [0, 0];
  const sharedPage = (): Page => ({ jobs: shared, from: 0, to: 2 ** 32 - 1 });
  for (const job of jobs.filter(lineCount)) {
    if (lineCount(job) > PAGE_LINES) {
      for (let from = job.firstLine; from <= job.lastLine; from += PAGE_LINES)
        yield { jobs: [job], from, to: from + PAGE_LINES - 1 };
      continue;
    }
    if (size + lineCount(job) > PAGE_LINES || keyChars > MAX_KEY_CHARS) {
      yield sharedPage();
      [shared, size, keyChars] = [[], 0, 0];
    }
    shared.push(job);
    size += lineCount(job);
    keyChars += keyOf(job).length;
  }
  if (shared.length > 0) yield sharedPage();
}

/** The lines of these jobs, cut to what analysis reads. */
export async function* linePages(clickhouse: ClickHouse, jobs: readonly Job[]): AsyncGenerator<LinePage> {
  for (const page of pagesOf(jobs)) {
    const bytes = await clickhouse.rowBinary(
      `SELECT toUInt32(transform(concat(repo, '\\n', job_id), {keys:Array(String)}, range(length({keys:Array(String)})), 0)),
         n, kind, step, ${CUT_TEXT}
       FROM log_lines WHERE ${AMONG_JOBS} AND n BETWEEN {from:UInt32} AND {to:UInt32} ORDER BY repo, job_id, n`,
      { ...among(page.jobs), from: page.from, to: page.to, chars: ANALYSED_LINE_CHARS },
    );
    yield { jobs: page.jobs, bytes };
  }
}

/** Feeds each job's lines, in order, to the function that `into` gives for it. */
export async function scanLines(
  clickhouse: ClickHouse,
  jobs: readonly Job[],
  into: (job: Job) => (line: Line) => void,
): Promise<void> {
  for await (const page of linePages(clickhouse, jobs)) feedLines(page, into);
}

export interface StoredLine extends Omit<Line, 'time'> {
  time: string;
}

/** A job's lines from `from` to `to`: in full, or the first `chars` of each. */
export async function* readLog(
  clickhouse: ClickHouse,
  job: Job,
  from: number,
  to: number,
  chars = 2 ** 32 - 1,
): AsyncGenerator<StoredLine[]> {
  const range = { ...job, firstLine: Math.max(from, job.firstLine), lastLine: Math.min(to, job.lastLine) };
  for (const page of pagesOf([range])) {
    yield clickhouse.rows<StoredLine>(
      `SELECT n, time, step, kind, ${CUT_TEXT} AS text FROM log_lines
       WHERE ${AMONG_JOBS} AND n BETWEEN {from:UInt32} AND {to:UInt32} ORDER BY n`,
      { ...among([job]), from: Math.max(page.from, range.firstLine), to: Math.min(page.to, range.lastLine), chars },
    );
  }
}

/** `pattern` is RE2's, which runs in linear time. */
export async function searchLog(clickhouse: ClickHouse, job: Job, pattern: string, limit: number): Promise<Quote[]> {
  const query = `SELECT n, leftUTF8(text, {chars:UInt32}) AS text FROM log_lines
    WHERE ${AMONG_JOBS} AND match(log_lines.text, {pattern:String}) ORDER BY n LIMIT {limit:UInt32}`;
  return clickhouse
    .rows<Quote>(query, { ...among([job]), pattern: `(?i)${pattern}`, limit, chars: ANALYSED_LINE_CHARS })
    .catch((error: Error) => {
      throw /REGEXP|re2/i.test(error.message) ? new BadInput('that is not a regular expression of RE2') : error;
    });
}

export async function failedTestsOf(clickhouse: ClickHouse, jobs: readonly JobKey[]): Promise<(JobKey & FailedTest)[]> {
  if (jobs.length === 0) return [];
  return clickhouse.rows(
    `SELECT repo, job_id AS id, suite, name, detail FROM tests WHERE ${AMONG_JOBS} AND status = 'failed' ORDER BY n`,
    among(jobs),
  );
}

/** An unbroken run of lines of one step. */
export interface Section {
  step: string;
  from: number;
  /** Null if the step's lines lie in several runs, or have no times. */
  seconds: number | null;
  /** The step's first line that the CI system marked as an error. */
  errorLine: number | null;
}

/** The first `limit` sections of a log. It reads no text, so a million lines take a moment. */
export function sectionsOf(clickhouse: ClickHouse, job: Job, limit: number): Promise<Section[]> {
  return clickhouse.rows(
    `SELECT step, arrayJoin(starts) AS \`from\`, if(length(starts) = 1, nullIf(ms, 0) / 1000, NULL) AS seconds, nullIf(error, 0) AS errorLine
     FROM (
       SELECT step, groupArray(n) AS unsorted, dateDiff('millisecond', min(time), max(time)) AS ms, minIf(n, kind IN ('error', 'exit')) AS error,
         if(max(n) - min(n) + 1 = count(), [], unsorted) AS broken, arraySort(broken) AS sorted,
         if(empty(sorted), [min(n)], arrayFilter((line, gap) -> gap != 1, sorted, arrayDifference(sorted))) AS starts
       FROM log_lines WHERE repo = {repo:String} AND job_id = {id:String} GROUP BY step)
     ORDER BY \`from\` LIMIT {limit:UInt32}`,
    { repo: job.repo, id: job.id, limit },
  );
}
