export const streams = `
CREATE TABLE streams (
  repo text PRIMARY KEY,
  -- Words that have stood in the place of a name.
  names text[] NOT NULL DEFAULT '{}',
  -- The time of the oldest event that has yet to be compared with the stream's past.
  unwatched_since timestamptz
);
`;
