const spansOf = (sightings: string): string => `
  INSERT INTO issue_spans SELECT issue, min(seen.time), max(seen.time) FROM ${sightings} s,
    LATERAL (SELECT time FROM jobs j WHERE (j.repo, j.id) = (s.repo, s.job_id) OFFSET 0) seen GROUP BY issue
  ON CONFLICT (issue) DO UPDATE SET first_seen = least(issue_spans.first_seen, excluded.first_seen),
    last_seen = greatest(issue_spans.last_seen, excluded.last_seen)`;

export const pages = `
-- What the list of issues is sorted by, so that a page of it needs no pass over all jobs.
ALTER TABLE issues ADD seconds_lost double precision NOT NULL DEFAULT 0;
UPDATE issues SET seconds_lost = (finding->>'secondsLost')::float8 WHERE finding ? 'secondsLost';

-- An issue with no job has none. It is a table of its own, so that a verdict never waits for a finding's row.
CREATE TABLE issue_spans (issue integer PRIMARY KEY, first_seen timestamptz NOT NULL, last_seen timestamptz NOT NULL);
${spansOf('sightings')};

CREATE FUNCTION widen_spans() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  ${spansOf('added')};
  RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON sightings REFERENCING NEW TABLE AS added EXECUTE FUNCTION widen_spans();

CREATE FUNCTION redo_spans() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE touched integer[] := ARRAY(SELECT DISTINCT issue FROM changed);
BEGIN
  DELETE FROM issue_spans WHERE issue = ANY(touched);
  ${spansOf('(SELECT * FROM sightings WHERE issue = ANY(touched))')};
  RETURN NULL;
END $$;
CREATE TRIGGER moved_from AFTER UPDATE ON sightings REFERENCING OLD TABLE AS changed EXECUTE FUNCTION redo_spans();
CREATE TRIGGER moved_to AFTER UPDATE ON sightings REFERENCING NEW TABLE AS changed EXECUTE FUNCTION redo_spans();
CREATE TRIGGER removed AFTER DELETE ON sightings REFERENCING OLD TABLE AS changed EXECUTE FUNCTION redo_spans();

CREATE INDEX verdicts_flaky ON verdicts (repo) WHERE blame = 'flaky';
CREATE INDEX verdicts_outage ON verdicts (repo) WHERE outage IS NOT NULL;

-- The steps of investigations that are under way, in any process.
CREATE TABLE live_traces (issue integer PRIMARY KEY, trace jsonb NOT NULL, heard_at timestamptz NOT NULL);
`;
