export const decisions = `
CREATE TABLE decision_log (
  position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  kind text NOT NULL,
  question text,
  -- Not jsonb, which refuses a NUL character and reorders fields.
  entry json NOT NULL
);
CREATE INDEX decision_log_question ON decision_log (question, position);
CREATE INDEX decision_log_kind ON decision_log (kind, position);

-- How much of each of the log's files has been taken in.
CREATE TABLE decision_files (name text PRIMARY KEY, bytes bigint NOT NULL);
`;
