import type { Facts, Job } from '../job.ts';
import type { ClickHouse } from './engine.ts';

/** A stretch of one stream, in epoch milliseconds. `until` is no part of it. */
export interface Span {
  repo: string;
  from: number;
  until: number;
}

/** Some of a stream's events: those of these stored kinds and of one gravity, or those with one answer. Else all. */
export interface Selection {
  kinds?: string[];
  isError?: boolean;
  answer?: string;
}

export const FOREVER = { from: 0, until: Date.UTC(2100, 0) };

const IS_ERROR = "level IN ('error', 'fatal')";
const within = (column: string): string =>
  `repo = {repo:String} AND ${column} >= fromUnixTimestamp64Milli({from:Int64}) AND ${column} < fromUnixTimestamp64Milli({until:Int64})`;
const IN_SPAN = within('events.time');

function selected({ kinds, isError, answer }: Selection): string {
  if (answer !== undefined) return 'answer = {answer:String}';
  return kinds ? `kind IN {kinds:Array(String)} AND ${isError ? '' : 'NOT '}(${IS_ERROR})` : 'true';
}

export async function identitiesIn(clickhouse: ClickHouse, span: Span): Promise<Set<number>> {
  const query = `SELECT groupArray(identity) AS identities FROM events WHERE ${IN_SPAN}`;
  return new Set((await clickhouse.rows<{ identities: number[] }>(query, { ...span }))[0]?.identities);
}

/** The lines in this span of the jobs whose ids end so. */
export function linesOfJobsEnding(
  clickhouse: ClickHouse,
  span: Span,
  ending: string,
): Promise<{ id: string; text: string }[]> {
  return clickhouse.rows(
    `SELECT job_id AS id, text FROM log_lines WHERE repo = {repo:String}
       AND job_id IN (SELECT job_id FROM jobs WHERE ${within('time')} AND endsWith(job_id, {ending:String}))`,
    { ...span, ending },
  );
}

export interface StoredKind {
  kind: string;
  isError: number;
  /** To the minute. */
  first: number;
}

export function kindsOf(clickhouse: ClickHouse, repo: string): Promise<StoredKind[]> {
  return clickhouse.rows(
    `SELECT kind, ${IS_ERROR} AS isError, toUnixTimestamp(min(minute)) * 1000 AS first FROM event_counts
     WHERE repo = {repo:String} GROUP BY ALL ORDER BY first, kind`,
    { repo },
  );
}

/** Each stream, with those of these sources that it has. */
export function streamsWith(clickhouse: ClickHouse, sources: string[]): Promise<{ repo: string; sources: string[] }[]> {
  return clickhouse.rows(
    'SELECT repo, groupUniqArrayIf(source, source IN {sources:Array(String)}) AS sources FROM events GROUP BY repo ORDER BY repo',
    { sources },
  );
}

/** In how many buckets of each width there are events. Below a minute it is an upper bound. */
export async function busyBuckets(clickhouse: ClickHouse, span: Span, widths: number[]): Promise<number[]> {
  const counts = widths.map((ms) =>
    ms < 60_000 ? `uniqExact(minute) * ${60_000 / ms}` : `uniqExact(intDiv(toUnixTimestamp(minute), ${ms / 1000}))`,
  );
  const query = `SELECT [${counts.join()}] AS busy FROM event_counts WHERE ${within('minute')}`;
  return (await clickhouse.rows<{ busy: number[] }>(query, { ...span }))[0]?.busy ?? [];
}

export interface KindCounts {
  kind: string;
  isError: number;
  /** Each is a time divided by the width. */
  buckets: number[];
  counts: number[];
}

export function countsByKind(clickhouse: ClickHouse, span: Span, width: number): Promise<KindCounts[]> {
  const [time, count, rows] =
    width < 60_000
      ? ['time', 'count()', `events WHERE ${IN_SPAN}`]
      : ['minute', 'sum(events)', `event_counts WHERE ${within('minute')}`];
  return clickhouse.rows(
    `SELECT kind, isError, groupArray(bucket) AS buckets, groupArray(amount) AS counts FROM (
       SELECT kind, ${IS_ERROR} AS isError, intDiv(toUnixTimestamp(${time}), {seconds:UInt32}) AS bucket, ${count} AS amount
       FROM ${rows} GROUP BY ALL) GROUP BY ALL ORDER BY kind, isError`,
    { ...span, seconds: width / 1000 },
  );
}

/** The time of the first event in each hour with each of these answers. */
export function hoursAnswered(
  clickhouse: ClickHouse,
  span: Span,
  answers: string[],
): Promise<{ answer: string; first: number }[]> {
  return clickhouse.rows(
    `SELECT answer, toUnixTimestamp64Milli(min(time)) AS first FROM events WHERE ${IN_SPAN} AND answer IN {answers:Array(String)}
     GROUP BY answer, toStartOfHour(time) ORDER BY first`,
    { ...span, answers },
  );
}

export interface EventLine {
  job: string;
  n: number;
  time: number;
  source: string;
  text: string;
}

/** The first of these events, or the last. Their text is empty once it has expired. */
export function eventLines(
  clickhouse: ClickHouse,
  span: Span,
  selection: Selection,
  { limit, order = 'ASC' }: { limit: number; order?: 'ASC' | 'DESC' },
): Promise<EventLine[]> {
  return clickhouse.rows(
    `WITH chosen AS (SELECT job_id, n, time, source FROM events WHERE ${IN_SPAN} AND ${selected(selection)}
       ORDER BY time ${order}, job_id, n ${order} LIMIT {limit:UInt32})
     SELECT chosen.job_id AS job, chosen.n AS n, toUnixTimestamp64Milli(chosen.time) AS time, source, text
     FROM chosen LEFT JOIN (SELECT job_id, n, text FROM log_lines
       WHERE repo = {repo:String} AND (job_id, n) IN (SELECT job_id, n FROM chosen)) lines USING (job_id, n)
     ORDER BY time, job, n`,
    { ...span, ...selection, limit },
  );
}

export interface Volume {
  /** Of the selection, and of the whole stream. */
  events: number;
  all: number;
  /** Of the whole stream. */
  first: number;
  last: number;
}

export async function volumeOf(clickhouse: ClickHouse, span: Span, selection: Selection): Promise<Volume> {
  const [volume] = await clickhouse.rows<Volume>(
    `SELECT countIf(${selected(selection)}) AS events, count() AS \`all\`,
       toUnixTimestamp64Milli(min(time)) AS first, toUnixTimestamp64Milli(max(time)) AS last FROM events WHERE ${IN_SPAN}`,
    { ...span, ...selection },
  );
  return volume as Volume;
}

export interface EventCount extends Pick<Volume, 'events' | 'all'> {
  /** The bucket's start. */
  time: number;
}

/** The volume in each bucket of `width` ms that has events. */
export function countsOverTime(
  clickhouse: ClickHouse,
  span: Span,
  selection: Selection,
  width: number,
): Promise<EventCount[]> {
  return clickhouse.rows(
    `SELECT bucket * {width:Int64} AS time, own AS events, total AS \`all\` FROM (
       SELECT intDiv(toUnixTimestamp64Milli(time), {width:Int64}) AS bucket, countIf(${selected(selection)}) AS own, count() AS total
       FROM events WHERE ${IN_SPAN} GROUP BY bucket) ORDER BY bucket`,
    { ...span, ...selection, width },
  );
}

export async function isSelected(
  clickhouse: ClickHouse,
  line: { repo: string; job: string; n: number },
  selection: Selection,
): Promise<boolean> {
  const query = `SELECT n FROM events WHERE repo = {repo:String} AND job_id = {job:String} AND n = {n:UInt32} AND ${selected(selection)}`;
  return (await clickhouse.rows(query, { ...line, ...selection })).length > 0;
}

export function failedJobsOf(
  clickhouse: ClickHouse,
  repo: string,
): Promise<(Pick<Job, 'repo' | 'id' | 'time' | 'seconds'> & { facts: Facts })[]> {
  return clickhouse.rows(
    `SELECT repo, job_id AS id, toUnixTimestamp64Milli(jobs.time) AS time, seconds, facts FROM jobs
     WHERE repo = {repo:String} AND status = 'failed' ORDER BY time, id`,
    { repo },
  );
}
