import type { Quote } from '../../logs/line.ts';
import type { Period } from '../clickhouse/jobs.ts';
import type { JobKey } from '../job.ts';
import { GIVEN_KEYS, keysParam } from './ledger.ts';
import { iso, type Sql } from './sql.ts';

export type Verdict = 'new' | 'repeat' | 'regression';
export type Blame = 'change' | 'main' | 'flaky' | 'infra' | 'unknown';
/** Why a job that has no fault of its own did not pass. */
export type KnockOn = 'gate' | 'cancelled';

interface Sighting {
  fingerprint: string;
  original: string;
  issue: number;
  step: string;
  lines: Quote[];
}

export interface NewVerdict extends JobKey {
  verdict: Verdict;
  sameAs?: string | undefined;
  settledBy: string;
  /** Why it was matched. */
  why?: string;
  note?: string | undefined;
  signature?: string;
  /** What failed outside the project, if anything did. */
  outage?: string | undefined;
  knockOn?: KnockOn;
  sightings: Sighting[];
}

export async function saveVerdicts(sql: Sql, verdicts: NewVerdict[]): Promise<void> {
  await sql.query(
    `INSERT INTO verdicts (repo, job_id, verdict, same_as, settled_by, why, note, signature, outage, knock_on)
     SELECT repo, id, verdict, "sameAs", "settledBy", why, note, signature, outage, "knockOn" FROM jsonb_to_recordset($1::jsonb)
       AS given(repo text, id text, verdict text, "sameAs" text, "settledBy" text, why text,
       note text, signature text, outage text, "knockOn" text)`,
    [JSON.stringify(verdicts.map(({ sightings: _, ...verdict }) => verdict))],
  );
  const sightings = verdicts.flatMap(({ repo, id, sightings }) =>
    sightings.map((seen, position) => ({ repo, id, position, ...seen })),
  );
  await sql.query(
    `INSERT INTO sightings (repo, job_id, position, fingerprint, original, issue, step, lines) SELECT * FROM jsonb_to_recordset($1::jsonb)
       AS given(repo text, id text, position int, fingerprint text, original text, issue int, step text, lines jsonb)`,
    [JSON.stringify(sightings)],
  );
  await sql.query(
    `UPDATE jobs SET state = 'done' FROM ${GIVEN_KEYS} WHERE (jobs.repo, jobs.id) = (given.repo, given.id)`,
    [keysParam(verdicts)],
  );
}

/** The first job that showed each of these sets of symptoms, and the issues that it is filed under. */
export function firstJobsWith(
  sql: Sql,
  sets: { repo: string; signature: string }[],
): Promise<(JobKey & { signature: string; issues: number[] })[]> {
  return sql.query(
    `SELECT given.repo, signature, earliest.id,
       ARRAY(SELECT issue FROM sightings s WHERE (s.repo, s.job_id) = (given.repo, earliest.id) ORDER BY position) AS issues
     FROM (SELECT DISTINCT * FROM jsonb_to_recordset($1::jsonb) AS sets(repo text, signature text)) given,
     LATERAL (SELECT j.id FROM verdicts v JOIN jobs j ON (j.repo, j.id) = (v.repo, v.job_id)
       WHERE (v.repo, v.signature) = (given.repo, given.signature) ORDER BY j.time, j.arrival LIMIT 1) earliest`,
    [JSON.stringify(sets)],
  );
}

/** What can change about a verdict as later jobs bring evidence. */
export interface Assessment extends JobKey {
  verdict: Verdict;
  sameAs: string | null;
  blame: Blame;
  proof: string | null;
}

export interface JudgedJob extends Assessment {
  outage: string | null;
  knockOn: KnockOn | null;
  /** A near match goes by its original's fingerprint. */
  fingerprints: string[];
  issues: number[];
}

export function judgedSince(sql: Sql, periods: Period[]): Promise<JudgedJob[]> {
  return sql.query(
    `SELECT j.repo, j.id, verdict, same_as AS "sameAs", blame, proof, outage, knock_on AS "knockOn", seen.*
     FROM jsonb_to_recordset($1::jsonb) AS given(repo text, since timestamptz)
     JOIN jobs j ON j.repo = given.repo AND j.time >= given.since
     JOIN verdicts v ON (v.repo, v.job_id) = (j.repo, j.id),
     LATERAL (SELECT coalesce(json_agg(original ORDER BY position), '[]') AS fingerprints, coalesce(json_agg(DISTINCT issue), '[]') AS issues
              FROM sightings s WHERE (s.repo, s.job_id) = (j.repo, j.id)) seen
     ORDER BY j.time, j.arrival`,
    [JSON.stringify(periods.map(({ repo, since }) => ({ repo, since: iso(since) })))],
  );
}

export async function saveAssessments(sql: Sql, assessments: Assessment[]): Promise<void> {
  await sql.query(
    `UPDATE verdicts v SET verdict = given.verdict, same_as = given."sameAs", blame = given.blame, proof = given.proof
     FROM jsonb_to_recordset($1::jsonb) AS given(repo text, id text, verdict text, "sameAs" text, blame text, proof text)
     WHERE (v.repo, v.job_id) = (given.repo, given.id)`,
    [JSON.stringify(assessments)],
  );
}

export interface VerdictReport extends Assessment {
  /** Most telling first. A knock-on failure has those of the job that caused it. */
  issues: number[];
  settledBy: string;
  why: string | null;
  job: string;
  branch: string;
  run: string;
  time: number;
  knockOn: KnockOn | null;
  note: string | null;
}

const REPORT = `
  SELECT j.id, verdict, same_as AS "sameAs",
    ARRAY(SELECT issue FROM sightings s WHERE s.repo = j.repo AND s.job_id = CASE WHEN knock_on IS NULL THEN j.id ELSE same_as END
      GROUP BY issue ORDER BY min(position)) AS issues,
    blame, settled_by AS "settledBy", why, j.repo, j.name AS job, j.branch, j.run, j.time, proof, knock_on AS "knockOn", note
  FROM verdicts v JOIN jobs j ON (j.repo, j.id) = (v.repo, v.job_id)`;

/** A job that someone cancelled is no failure, so it is left out. */
export function verdictsOf(sql: Sql, jobs: readonly JobKey[]): Promise<VerdictReport[]> {
  return sql.query(
    `${REPORT} JOIN ${GIVEN_KEYS} ON (j.repo, j.id) = (given.repo, given.id)
     WHERE j.status = 'failed' OR knock_on IS NULL OR same_as IS NOT NULL ORDER BY j.time, j.arrival`,
    [keysParam(jobs)],
  );
}

/** Oldest first: all of them, or the latest few. */
export function verdictsOfIssue(sql: Sql, issue: number, latest?: number): Promise<VerdictReport[]> {
  return sql.query(
    `${REPORT} JOIN (SELECT repo, id FROM issue_jobs WHERE issue = $1 ORDER BY time DESC, arrival DESC LIMIT $2) hit
       ON (hit.repo, hit.id) = (j.repo, j.id) ORDER BY j.time, j.arrival`,
    [issue, latest ?? null],
  );
}

export interface JobSymptom {
  issue: number;
  title: string;
  lines: Quote[];
}

/** Most telling first. */
export function symptomsOfJob(sql: Sql, { repo, id }: JobKey): Promise<JobSymptom[]> {
  return sql.query(
    `SELECT seen.issue, title, lines FROM sightings seen JOIN symptoms known USING (repo, fingerprint)
     WHERE (repo, job_id, job_name) = ($1, $2, '') ORDER BY seen.position`,
    [repo, id],
  );
}
