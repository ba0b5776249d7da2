import type { Quote } from '../../logs/line.ts';
import type { SymptomKind } from '../../logs/symptoms/symptom.ts';
import { iso, type Sql } from './sql.ts';

export interface KnownSymptom {
  repo: string;
  fingerprint: string;
  /** The one job name that this filing is for, or '' for all that have none of their own. */
  jobName: string;
  issue: number;
  firstJob: string;
  /** For a near match: the fingerprint of the original, the tier that matched it, and why. */
  matchedTo: string | null;
  matchedBy: string | null;
  why: string | null;
}

export interface LastSeen {
  repo: string;
  fingerprint: string;
  lastJob: string;
  lastTime: number;
}

export interface NewSymptom extends KnownSymptom, LastSeen {
  isLead: boolean;
  keys: string[];
  kind: SymptomKind;
  title: string;
  text: string;
}

export function knownSymptoms(sql: Sql, wanted: { repo: string; fingerprint: string }[]): Promise<KnownSymptom[]> {
  // OFFSET 0 keeps the planner to the index, where it might otherwise read the whole table.
  return sql.query(
    `SELECT found.* FROM jsonb_to_recordset($1::jsonb) AS given(repo text, fingerprint text), LATERAL (
       SELECT repo, fingerprint, job_name AS "jobName", issue, first_job AS "firstJob",
         matched_to AS "matchedTo", matched_by AS "matchedBy", why
       FROM symptoms s WHERE (s.repo, s.fingerprint) = (given.repo, given.fingerprint) OFFSET 0) found`,
    [JSON.stringify(wanted)],
  );
}

const withIsoTime = (rows: LastSeen[]): string =>
  JSON.stringify(rows.map((row) => ({ ...row, lastTime: iso(row.lastTime) })));

/** Ends a statement that names some symptoms `changed`, by making the originals among them findable. */
export const INDEX_CHANGED = `INSERT INTO symptom_keys
  SELECT repo, unnest(keys), position, fingerprint FROM changed WHERE matched_to IS NULL ON CONFLICT DO NOTHING`;

export async function saveSymptoms(sql: Sql, symptoms: NewSymptom[]): Promise<void> {
  await sql.query(
    `WITH changed AS (
       INSERT INTO symptoms (repo, fingerprint, job_name, issue, kind, title, text, first_job, is_lead, keys,
         last_job, last_time, matched_to, matched_by, why)
       SELECT * FROM jsonb_to_recordset($1::jsonb) AS given(repo text, fingerprint text, "jobName" text, issue int,
         kind text, title text, text text, "firstJob" text, "isLead" boolean, keys text[],
         "lastJob" text, "lastTime" timestamptz, "matchedTo" text, "matchedBy" text, why text)
       RETURNING repo, keys, position, fingerprint, matched_to)
     ${INDEX_CHANGED}`,
    [withIsoTime(symptoms)],
  );
}

export async function saveLastSeen(sql: Sql, seen: LastSeen[]): Promise<void> {
  await sql.query(
    `UPDATE symptoms s SET last_job = "lastJob", last_time = "lastTime"
     FROM jsonb_to_recordset($1::jsonb) AS given(repo text, fingerprint text, "lastJob" text, "lastTime" timestamptz)
     WHERE (s.repo, s.fingerprint, s.job_name) = (given.repo, given.fingerprint, '') AND last_time <= "lastTime" AND last_job <> "lastJob"`,
    [withIsoTime(seen)],
  );
}

/** One of an issue's symptoms, as its latest job showed it. */
export interface IssueSymptom {
  issue: number;
  fingerprint: string;
  kind: SymptomKind;
  title: string;
  jobs: number;
  job: string;
  step: string;
  lines: Quote[];
}

/** The symptoms of these issues. Within an issue, those that most jobs show come first. */
export function symptomsOf(sql: Sql, issues: number[]): Promise<IssueSymptom[]> {
  return sql.query(
    `SELECT seen.issue, fingerprint, kind, title, jobs, job, step, lines FROM (
       SELECT DISTINCT ON (issue, fingerprint) issue, s.repo, fingerprint, job_id AS job, step, lines, s.position, count(*) OVER (PARTITION BY issue, fingerprint) AS jobs
       FROM sightings s JOIN jobs j ON (j.repo, j.id) = (s.repo, s.job_id) WHERE issue = ANY($1)
       ORDER BY issue, fingerprint, time DESC, arrival DESC) seen
     JOIN symptoms USING (repo, fingerprint) WHERE job_name = '' ORDER BY seen.issue, jobs DESC, seen.position, fingerprint`,
    [issues],
  );
}
