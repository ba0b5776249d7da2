export const investigations = `
-- What a model made of an issue. The figures that code works out are kept with the issue, and stay current.
CREATE TABLE investigations (
  issue integer PRIMARY KEY REFERENCES issues,
  conclusion jsonb NOT NULL,
  trace jsonb NOT NULL
);
`;
