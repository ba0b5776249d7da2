export const fixes = `
-- Fixes on their way to the default branch.
CREATE TABLE fixes (
  commit text PRIMARY KEY,
  issue integer NOT NULL REFERENCES issues,
  -- Stands for its changed lines, which outlast a squash or a rebase.
  change text NOT NULL,
  -- The default branch up to this commit doesn't have it.
  absent_from text NOT NULL
);
`;
