import type { SymptomKind } from '../../logs/symptoms/symptom.ts';
import type { Vector } from '../../models/vectors.ts';
import type { Sql } from './sql.ts';

/** The width of the `meanings` table. */
const DIMENSIONS = 384;
const PER_KEY = 5;

/** A symptom that opened an issue. Only these are matched against, so that an issue can't drift from match to match. */
export interface Original {
  repo: string;
  fingerprint: string;
  issue: number;
  kind: SymptomKind;
  title: string;
  text: string;
  firstJob: string;
  /** The latest job that showed it, or one matched to it. */
  lastJob: string;
  lastTime: number;
  wasSplit?: boolean;
}

const ORIGINAL =
  's.repo, s.fingerprint, s.issue, s.kind, s.title, s.text, s.first_job AS "firstJob", s.last_job AS "lastJob", s.last_time AS "lastTime", s.was_split AS "wasSplit"';
const IS_ORIGINAL = "s.job_name = '' AND s.matched_to IS NULL AND s.kind <> 'none'";

/** The latest few originals under each key. The time is the same however many symptoms there are. */
export function originalsUnder(
  sql: Sql,
  wanted: { repo: string; key: string }[],
): Promise<(Original & { key: string })[]> {
  return sql.query(
    `SELECT given.key, found.*
     FROM (SELECT DISTINCT * FROM jsonb_to_recordset($1::jsonb) AS wanted(repo text, key text)) given,
       LATERAL (SELECT fingerprint FROM symptom_keys k WHERE (k.repo, k.key) = (given.repo, given.key) ORDER BY position DESC LIMIT $2) keyed,
       LATERAL (SELECT ${ORIGINAL} FROM symptoms s WHERE (s.repo, s.fingerprint) = (given.repo, keyed.fingerprint) AND ${IS_ORIGINAL} LIMIT 1) found`,
    [JSON.stringify(wanted), PER_KEY],
  );
}

export function originalsOf(sql: Sql, issue: number, limit: number): Promise<Original[]> {
  return sql.query(
    `SELECT ${ORIGINAL} FROM symptoms s WHERE s.issue = $1 AND ${IS_ORIGINAL} ORDER BY is_lead DESC, position LIMIT $2`,
    [issue, limit],
  );
}

export async function hasOriginals(sql: Sql, repo: string): Promise<boolean> {
  return (await sql.query(`SELECT FROM symptoms s WHERE s.repo = $1 AND ${IS_ORIGINAL} LIMIT 1`, [repo])).length > 0;
}

export async function countModelMatches(sql: Sql, issue: number): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    "SELECT count(*) FROM symptoms WHERE issue = $1 AND matched_by <> 'rule'",
    [issue],
  );
  return row?.count ?? 0;
}

/** An issue, by the one of its symptoms that a search found. */
export interface Hit extends Original {
  cause: string | null;
}

const HIT = `${ORIGINAL}, i.finding->>'cause' AS cause`;

/** The latest issues with this text in a symptom or in their finding's cause, in any letter case. */
export function searchExactly(sql: Sql, repo: string, text: string, limit: number): Promise<Hit[]> {
  return sql.query(
    `SELECT DISTINCT ON (s.issue) ${HIT} FROM symptoms s JOIN issues i ON i.id = s.issue
     WHERE s.repo = $1 AND ${IS_ORIGINAL}
       AND (strpos(lower(s.title || ' ' || s.text), lower($2)) > 0 OR s.is_lead AND strpos(lower(i.finding->>'cause'), lower($2)) > 0)
     ORDER BY s.issue DESC, position LIMIT $3`,
    [repo, text.replaceAll('\0', '').toWellFormed(), limit],
  );
}

/** A wider model's vector is cut, and a narrower one's padded. */
const literal = (vector: Vector): string =>
  JSON.stringify(Array.from({ length: DIMENSIONS }, (_, at) => vector[at] ?? 0));

export interface Space {
  /** Without one, all repositories. */
  repo: string | undefined;
  /** The embedding model's version. */
  model: string;
}

/** Nearest first. An issue may come more than once. */
export function searchByMeaning(
  sql: Sql,
  { repo, model }: Space,
  vector: Vector,
  limit: number,
): Promise<(Hit & { similarity: number })[]> {
  return sql.query(
    `SELECT ${HIT}, 1 - distance AS similarity
     FROM (SELECT repo, fingerprint, vector <=> $3::vector AS distance FROM meanings
       WHERE ($1::text IS NULL OR repo = $1) AND model = $2 ORDER BY distance LIMIT $4) nearest
       JOIN symptoms s ON (s.repo, s.fingerprint) = (nearest.repo, nearest.fingerprint) AND ${IS_ORIGINAL}
       JOIN issues i ON i.id = s.issue
     ORDER BY distance`,
    [repo ?? null, model, literal(vector), limit],
  );
}

/** What has yet to be embedded, latest first: leading symptoms, and causes that say more than the issue's title. */
export function unembedded(sql: Sql, { repo, model }: Space, limit: number): Promise<(Hit & { source: string })[]> {
  return sql.query(
    `SELECT ${HIT}, source FROM symptoms s JOIN issues i ON i.id = s.issue,
       LATERAL (VALUES ('symptom'),
         (CASE WHEN s.title = i.title AND NOT starts_with(i.finding->>'cause', rtrim(i.title, '.:')) THEN md5(i.finding->>'cause') END)) sources(source)
     WHERE ($1::text IS NULL OR s.repo = $1) AND s.is_lead AND ${IS_ORIGINAL} AND source IS NOT NULL
       AND NOT EXISTS (SELECT FROM meanings m WHERE (m.repo, m.model, m.fingerprint, m.source) = (s.repo, $2, s.fingerprint, sources.source))
     ORDER BY position DESC LIMIT $3`,
    [repo ?? null, model, limit],
  );
}

export async function saveMeaning(
  sql: Sql,
  model: string,
  of: { repo: string; fingerprint: string; source: string },
  vector: Vector,
): Promise<void> {
  await sql.query('INSERT INTO meanings VALUES ($1, $2, $3, $4, $5::vector) ON CONFLICT DO NOTHING', [
    of.repo,
    model,
    of.fingerprint,
    of.source,
    literal(vector),
  ]);
}
