import { LATER } from './later.mjs';
import { GO } from './projects/go.mjs';
import { JAVA } from './projects/java.mjs';
import { NODE } from './projects/node.mjs';
import { PYTHON } from './projects/python.mjs';
import { RUST } from './projects/rust.mjs';

/**
 * Besides `name`, `language`, `kind` and `project`, an incident may have:
 * - `faults`: the guilty commits. With `staggered`, the second comes while the first still fails.
 * - `outside`: what changes with no commit: the `date`, the `latest` image, or how the `host` answers.
 * - `setup`: edits that were there from the start, and `decoys`: innocent commits that touch them.
 * - `once`: the history ends at the first failure. `nightly`: the first failure is on code that had passed.
 */
export const INCIDENTS = [...NODE, ...PYTHON, ...GO, ...RUST, ...JAVA, ...LATER].map((incident) => ({
  ...incident,
  language: incident.project.language,
  name: `${incident.project.language}-${incident.name}`,
}));
