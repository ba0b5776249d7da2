import type { Quote } from '../../logs/line.ts';
import type { SymptomKind } from '../../logs/symptoms/symptom.ts';
import type { Sql } from './sql.ts';

export interface KnownSymptom {
  repo: string;
  fingerprint: string;
  /** The one job name that this filing is for, or '' for all that have none of their own. */
  jobName: string;
  issue: number;
  firstJob: string;
}

export interface NewSymptom extends KnownSymptom {
  kind: SymptomKind;
  title: string;
  text: string;
}

export function knownSymptoms(sql: Sql, wanted: { repo: string; fingerprint: string }[]): Promise<KnownSymptom[]> {
  return sql.query(
    `SELECT repo, fingerprint, job_name AS "jobName", issue, first_job AS "firstJob" FROM symptoms
     JOIN (SELECT DISTINCT * FROM jsonb_to_recordset($1::jsonb) AS wanted(repo text, fingerprint text)) given USING (repo, fingerprint)`,
    [JSON.stringify(wanted)],
  );
}

export async function saveSymptoms(sql: Sql, symptoms: NewSymptom[]): Promise<void> {
  await sql.query(
    `INSERT INTO symptoms (repo, fingerprint, job_name, issue, kind, title, text, first_job) SELECT * FROM jsonb_to_recordset($1::jsonb)
       AS given(repo text, fingerprint text, "jobName" text, issue int, kind text, title text, text text, "firstJob" text)`,
    [JSON.stringify(symptoms)],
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
       SELECT DISTINCT ON (issue, fingerprint) issue, s.repo, fingerprint, job_id AS job, step, lines, position,
         count(*) OVER (PARTITION BY issue, fingerprint) AS jobs
       FROM sightings s JOIN jobs j ON (j.repo, j.id) = (s.repo, s.job_id) WHERE issue = ANY($1)
       ORDER BY issue, fingerprint, time DESC, arrival DESC) seen
     JOIN symptoms USING (repo, fingerprint) WHERE job_name = '' ORDER BY seen.issue, jobs DESC, position, fingerprint`,
    [issues],
  );
}
