const respan = (issues: string): string => `
  UPDATE issues i SET (first_seen, last_seen) = (
    SELECT min(seen.time), max(seen.time) FROM sightings s,
      LATERAL (SELECT time FROM jobs j WHERE (j.repo, j.id) = (s.repo, s.job_id) OFFSET 0) seen WHERE s.issue = i.id)
  WHERE id IN (${issues})`;

export const pages = `
-- What the list of issues is sorted by, so that a page of it needs no pass over all jobs. An issue with no job has no span.
ALTER TABLE issues ADD first_seen timestamptz, ADD last_seen timestamptz, ADD seconds_lost double precision NOT NULL DEFAULT 0;
UPDATE issues SET seconds_lost = (finding->>'secondsLost')::float8 WHERE finding ? 'secondsLost';
${respan('SELECT id FROM issues')};

CREATE FUNCTION widen_spans() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  UPDATE issues SET first_seen = least(first_seen, hit.first), last_seen = greatest(last_seen, hit.last)
  FROM (SELECT issue, min(seen.time) AS first, max(seen.time) AS last FROM added s,
    LATERAL (SELECT time FROM jobs j WHERE (j.repo, j.id) = (s.repo, s.job_id) OFFSET 0) seen GROUP BY issue) hit
  WHERE id = hit.issue;
  RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON sightings REFERENCING NEW TABLE AS added EXECUTE FUNCTION widen_spans();

CREATE FUNCTION redo_spans() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  ${respan('SELECT issue FROM changed')};
  RETURN NULL;
END $$;
CREATE TRIGGER moved_from AFTER UPDATE ON sightings REFERENCING OLD TABLE AS changed EXECUTE FUNCTION redo_spans();
CREATE TRIGGER moved_to AFTER UPDATE ON sightings REFERENCING NEW TABLE AS changed EXECUTE FUNCTION redo_spans();
CREATE TRIGGER removed AFTER DELETE ON sightings REFERENCING OLD TABLE AS changed EXECUTE FUNCTION redo_spans();

-- The steps of investigations that are under way, in any process.
CREATE TABLE live_traces (issue integer PRIMARY KEY, trace jsonb NOT NULL, heard_at timestamptz NOT NULL);
`;
