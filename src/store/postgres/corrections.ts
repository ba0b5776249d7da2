import type { Sql } from './sql.ts';
import { INDEX_CHANGED } from './symptoms.ts';

/** The merged issue is open if any of its parts was. */
export async function mergeInto(sql: Sql, target: number, others: number[]): Promise<void> {
  const params = [target, others];
  await sql.query('UPDATE symptoms SET issue = $1, was_split = false WHERE issue = $1 OR issue = ANY($2)', params);
  await sql.query('UPDATE sightings SET issue = $1 WHERE issue = ANY($2)', params);
  await sql.query(
    `UPDATE issues SET closed_by = NULL WHERE id = $1
       AND EXISTS (SELECT FROM issues WHERE id = ANY($2) AND closed_by IS DISTINCT FROM 'person')`,
    params,
  );
  await sql.query('UPDATE issues SET merged_into = $1 WHERE id = ANY($2) OR merged_into = ANY($2)', params);
}

export interface IssueSighting {
  job: string;
  jobName: string;
  fingerprint: string;
}

export function sightingsOf(sql: Sql, issue: number): Promise<IssueSighting[]> {
  return sql.query(
    `SELECT job_id AS job, name AS "jobName", fingerprint FROM sightings s JOIN jobs j ON (j.repo, j.id) = (s.repo, s.job_id)
     WHERE issue = $1`,
    [issue],
  );
}

/** What leaves an issue: symptoms wherever they show, the same symptoms in jobs of some names, or single jobs. */
export type Split = { fingerprints: string[] } | { jobNames: string[] } | { jobs: string[] };

export async function moveOut(sql: Sql, from: number, to: number, split: Split): Promise<void> {
  if ('fingerprints' in split) {
    for (const table of ['symptoms', 'sightings']) {
      await sql.query(`UPDATE ${table} SET issue = $2 WHERE issue = $1 AND fingerprint = ANY($3)`, [
        from,
        to,
        split.fingerprints,
      ]);
    }
    await sql.query('UPDATE symptoms SET was_split = true WHERE issue = $1', [to]);
  } else if ('jobNames' in split) {
    await sql.query(
      `UPDATE sightings s SET issue = $2 FROM jobs j WHERE (j.repo, j.id) = (s.repo, s.job_id) AND issue = $1 AND name = ANY($3)`,
      [from, to, split.jobNames],
    );
    await sql.query(
      `INSERT INTO symptoms (repo, fingerprint, job_name, issue, kind, title, text, first_job)
       SELECT DISTINCT ON (fingerprint, name) s.repo, fingerprint, name, $1::int, kind, title, text, j.id
       FROM sightings s JOIN symptoms USING (repo, fingerprint) JOIN jobs j ON (j.repo, j.id) = (s.repo, s.job_id)
       WHERE s.issue = $1 ORDER BY fingerprint, name, time, arrival
       ON CONFLICT (repo, fingerprint, job_name) DO UPDATE SET issue = excluded.issue`,
      [to],
    );
  } else {
    await sql.query('UPDATE sightings SET issue = $2 WHERE issue = $1 AND job_id = ANY($3)', [from, to, split.jobs]);
  }
}

/** A symptom that a split has parted from its original becomes an original itself. */
export async function undoPartedMatches(sql: Sql, issues: number[]): Promise<void> {
  await sql.query(
    `WITH changed AS (
       UPDATE symptoms s SET matched_to = NULL, matched_by = NULL, why = NULL FROM symptoms original
       WHERE s.issue = ANY($1) AND original.issue <> s.issue
         AND (original.repo, original.fingerprint, original.job_name) = (s.repo, s.matched_to, '')
       RETURNING s.repo, s.keys, s.position, s.fingerprint, s.matched_to)
     ${INDEX_CHANGED}`,
    [issues],
  );
  await sql.query(
    `UPDATE sightings s SET original = s.fingerprint FROM symptoms known
     WHERE s.issue = ANY($1) AND (known.repo, known.fingerprint, job_name) = (s.repo, s.fingerprint, '') AND matched_to IS NULL`,
    [issues],
  );
}

export async function retitle(sql: Sql, id: number, title: string): Promise<void> {
  await sql.query('UPDATE issues SET title = $2 WHERE id = $1', [id, title]);
}

/** Brings verdicts in line with a correction: an issue's first job is new, and the others repeat one that is still in it. */
export async function restateVerdicts(
  sql: Sql,
  issues: number[],
  { by, why }: { by: string; why: string },
): Promise<void> {
  await sql.query(
    `UPDATE symptoms SET first_job = earliest.id, last_job = earliest.id FROM (
       SELECT DISTINCT ON (issue, fingerprint) issue, fingerprint, j.id
       FROM sightings s JOIN jobs j ON (j.repo, j.id) = (s.repo, s.job_id) WHERE issue = ANY($1)
       ORDER BY issue, fingerprint, time, arrival) earliest
     WHERE (symptoms.issue, symptoms.fingerprint) = (earliest.issue, earliest.fingerprint)`,
    [issues],
  );
  await sql.query(
    `WITH hits AS (
       SELECT repo, id, issue, first_value(id) OVER (PARTITION BY issue ORDER BY time, arrival) AS first_job FROM issue_jobs
       WHERE issue IN (SELECT issue FROM sightings WHERE (repo, job_id) IN (SELECT repo, job_id FROM sightings WHERE issue = ANY($1)))
     ), restated AS (
       SELECT repo, id, bool_or(first_job = id) AS opens, min(first_job) FILTER (WHERE issue = ANY($1)) AS first_job
       FROM hits GROUP BY repo, id HAVING bool_or(issue = ANY($1)))
     UPDATE verdicts v SET settled_by = $2, why = CASE WHEN NOT opens THEN $3 END, same_as = CASE WHEN NOT opens THEN first_job END,
       verdict = CASE WHEN opens THEN 'new' WHEN verdict = 'new' THEN 'repeat' ELSE verdict END
     FROM restated WHERE (v.repo, v.job_id) = (restated.repo, restated.id) AND (opens <> (verdict = 'new') OR NOT opens AND NOT EXISTS (
       SELECT FROM issue_jobs own JOIN issue_jobs other USING (repo, issue)
       WHERE (own.repo, own.id, other.id) = (v.repo, v.job_id, v.same_as) AND other.time <= own.time))`,
    [issues, by, why],
  );
}
