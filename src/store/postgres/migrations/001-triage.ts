export const triage = `
CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE repos (
  repo text PRIMARY KEY,
  default_branch text,
  checkout text,
  -- The time of the oldest job that blame and issue states have yet to take into account.
  stale_since timestamptz
);

-- The ledger of what ClickHouse holds. A job left in 'storing' was interrupted, and its rows there are purged.
CREATE TABLE jobs (
  repo text NOT NULL,
  id text NOT NULL,
  arrival bigint GENERATED ALWAYS AS IDENTITY,
  state text NOT NULL CHECK (state IN ('storing', 'waiting', 'done')),
  name text NOT NULL,
  status text NOT NULL,
  time timestamptz NOT NULL,
  branch text NOT NULL,
  sizes bigint[] NOT NULL,
  digest text NOT NULL,
  faults integer NOT NULL,
  PRIMARY KEY (repo, id)
);
CREATE INDEX jobs_unfinished ON jobs (state) WHERE state <> 'done';

CREATE TABLE issues (
  id integer PRIMARY KEY,
  repo text NOT NULL,
  title text NOT NULL,
  opened_at timestamptz NOT NULL DEFAULT now(),
  closed_by text CHECK (closed_by IN ('person', 'passed', 'quiet')),
  merged_into integer REFERENCES issues,
  blame text NOT NULL DEFAULT 'unknown',
  pull_request integer,
  fix_commit text,
  failed_until timestamptz,
  regressed boolean NOT NULL DEFAULT false,
  finding jsonb
);
CREATE INDEX issues_repo ON issues (repo);

-- Where later jobs with a symptom go. A split can send one job name elsewhere; '' stands for all others.
CREATE TABLE symptoms (
  repo text NOT NULL,
  fingerprint text NOT NULL,
  job_name text NOT NULL DEFAULT '',
  issue integer NOT NULL REFERENCES issues,
  kind text NOT NULL,
  title text NOT NULL,
  text text NOT NULL,
  first_job text NOT NULL,
  position bigint GENERATED ALWAYS AS IDENTITY,
  is_lead boolean NOT NULL DEFAULT false,
  keys text[] NOT NULL DEFAULT '{}',
  last_job text,
  last_time timestamptz,
  was_split boolean NOT NULL DEFAULT false,
  -- For a near match: the original symptom, the tier that matched it, and why.
  matched_to text,
  matched_by text,
  why text,
  PRIMARY KEY (repo, fingerprint, job_name)
);
CREATE INDEX symptoms_issue ON symptoms (issue);

-- The keys of original symptoms, by which alike ones are found.
CREATE TABLE symptom_keys (
  repo text NOT NULL,
  key text NOT NULL,
  position bigint NOT NULL,
  fingerprint text NOT NULL,
  PRIMARY KEY (repo, key, position)
);

-- The source is 'symptom', or the hash of the cause that its issue's finding gives.
CREATE TABLE meanings (
  repo text NOT NULL,
  model text NOT NULL,
  fingerprint text NOT NULL,
  source text NOT NULL,
  vector vector(384) NOT NULL,
  PRIMARY KEY (repo, model, fingerprint, source)
);
CREATE INDEX meanings_nearest ON meanings USING hnsw (vector vector_cosine_ops);

CREATE TABLE verdicts (
  repo text NOT NULL,
  job_id text NOT NULL,
  verdict text NOT NULL CHECK (verdict IN ('new', 'repeat', 'regression')),
  same_as text,
  settled_by text NOT NULL,
  why text,
  note text,
  -- Stands for the job's whole set of symptoms.
  signature text,
  outage text,
  knock_on text CHECK (knock_on IN ('gate', 'cancelled')),
  blame text NOT NULL DEFAULT 'unknown',
  proof text,
  PRIMARY KEY (repo, job_id),
  FOREIGN KEY (repo, job_id) REFERENCES jobs ON DELETE CASCADE
);
CREATE INDEX verdicts_signature ON verdicts (repo, signature);

-- One symptom in one job.
CREATE TABLE sightings (
  repo text NOT NULL,
  job_id text NOT NULL,
  position integer NOT NULL,
  fingerprint text NOT NULL,
  -- The symptom that it was matched to, or else its own fingerprint.
  original text NOT NULL,
  issue integer NOT NULL REFERENCES issues,
  step text NOT NULL,
  lines jsonb NOT NULL,
  PRIMARY KEY (repo, job_id, position),
  FOREIGN KEY (repo, job_id) REFERENCES verdicts ON DELETE CASCADE
);
CREATE INDEX sightings_issue ON sightings (issue);

CREATE VIEW issue_jobs AS
  SELECT hit.issue, jobs.repo, jobs.id, jobs.name, jobs.branch, jobs.time, jobs.arrival
  FROM (SELECT DISTINCT issue, repo, job_id FROM sightings) hit JOIN jobs ON (jobs.repo, jobs.id) = (hit.repo, hit.job_id);
`;
