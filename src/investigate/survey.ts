import type { Commits } from '../sources/commits.ts';
import { Checkout, type Commit } from '../sources/git.ts';
import { patchOf, snapshotOf } from '../sources/git-files.ts';
import type { IssueSymptom } from '../store/postgres/symptoms.ts';
import { cluesOf } from './clues.ts';
import { DEPENDENCY_FILE, packagesChangedBy } from './packages.ts';
import { type Reach, Tracer } from './reach.ts';

const MAX_TRACED_SYMPTOMS = 5;
const MAX_PATCHES = 50;

/** What the checkout adds to the commits' changed lines. */
export interface Survey {
  /** One for each symptom that names a place in the source. */
  reaches: Reach[];
  packages: Map<Commit, string[]>;
}

export async function surveyOf(
  checkout: Commits,
  firstBad: string,
  commits: Commit[],
  symptoms: IssueSymptom[],
): Promise<Survey> {
  const survey: Survey = { reaches: [], packages: new Map() };
  // Following code through a provider would cost a call for each file.
  if (checkout instanceof Checkout) {
    const tracer = new Tracer(await snapshotOf(checkout, firstBad));
    for (const symptom of symptoms.slice(0, MAX_TRACED_SYMPTOMS)) {
      const reach = await tracer.reachOf(cluesOf([symptom]));
      if (reach) survey.reaches.push(reach);
    }
  }
  for (const commit of commits) {
    const files = commit.files.filter(({ path }) => DEPENDENCY_FILE.test(path));
    if (files.length === 0 || survey.packages.size >= MAX_PATCHES) continue;
    const paths = files.map(({ path }) => path);
    const patch =
      checkout instanceof Checkout
        ? await patchOf(checkout, commit.hash, paths)
        : files.map((file) => file.patch).join('\n');
    survey.packages.set(commit, packagesChangedBy(patch));
  }
  return survey;
}
