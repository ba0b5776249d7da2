export const service = `
-- ClickHouse holds the same id, so that neither is ever used beside another's data.
CREATE TABLE pairing (id text NOT NULL, is_paired boolean NOT NULL);
INSERT INTO pairing VALUES (gen_random_uuid(), false);

ALTER TABLE repos
  ADD changes bigint NOT NULL DEFAULT 0,
  -- Where its jobs come from, such as github:acme/web.
  ADD source text,
  -- Every run from before this time, back to the first backfill's start, has been read.
  ADD synced_until timestamptz,
  -- When it last sent a webhook or an upload.
  ADD last_heard timestamptz,
  -- Findings take in the jobs up to this arrival.
  ADD found_until bigint NOT NULL DEFAULT 0;

ALTER TABLE jobs ADD run text NOT NULL DEFAULT '', ADD pull_request integer NOT NULL DEFAULT 0;
CREATE INDEX jobs_time ON jobs (repo, time);
CREATE INDEX jobs_failed ON jobs (repo, time) WHERE status <> 'passed';
CREATE INDEX jobs_arrival ON jobs (repo, arrival);
CREATE INDEX jobs_run ON jobs (repo, run) WHERE run <> '';
CREATE INDEX jobs_pull_request ON jobs (repo, pull_request) WHERE pull_request <> 0;

ALTER TABLE issues DROP CONSTRAINT issues_closed_by_check,
  ADD CHECK (closed_by IN ('person', 'passed', 'closed', 'quiet'));

-- Runs whose jobs are all stored, as they stood then.
CREATE TABLE synced_runs (repo text, run text, stamp text NOT NULL, PRIMARY KEY (repo, run));

CREATE TABLE closed_requests (repo text, pull_request integer, PRIMARY KEY (repo, pull_request));

-- Comments, announcements and re-runs that were sent.
CREATE TABLE answers (
  repo text, kind text, subject text, stamp text NOT NULL, digest text NOT NULL, PRIMARY KEY (repo, kind, subject)
);

CREATE TABLE spending (day date PRIMARY KEY, usd double precision NOT NULL);
`;
