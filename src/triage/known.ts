import { fingerprintOf, type Symptom } from '../logs/symptoms/symptom.ts';
import { type Issue, resolvedByPeople } from '../store/postgres/issues.ts';
import type { Sql } from '../store/postgres/sql.ts';
import { type Original, originalsUnder } from '../store/postgres/symptom-search.ts';
import { type KnownSymptom, knownSymptoms } from '../store/postgres/symptoms.ts';
import { firstJobsWith } from '../store/postgres/verdicts.ts';
import type { Examined } from './examine.ts';
import { likenessKeys } from './near/likeness.ts';

export const signatureOf = (symptoms: Symptom[]): string =>
  fingerprintOf(
    symptoms
      .map((symptom) => symptom.fingerprint)
      .sort()
      .join(),
  );

/** What is already on record about the symptoms of a batch of jobs. */
export interface Known {
  symptoms: KnownSymptom[];
  alike: (Original & { key: string })[];
  firstJobs: { repo: string; signature: string; id: string; issues: number[] }[];
  resolved: Issue[];
}

/** `alsoIssues` are those that a model has matched. */
export async function lookUp(sql: Sql, examined: Examined[], alsoIssues: number[] = []): Promise<Known> {
  const failures = examined.flatMap((entry) =>
    'symptoms' in entry ? [{ repo: entry.job.repo, symptoms: entry.symptoms }] : [],
  );
  const wanted = new Map(
    failures.flatMap(({ repo, symptoms }) =>
      symptoms.map((symptom) => [`${repo}\n${symptom.fingerprint}`, { repo, symptom }]),
    ),
  );
  const symptoms = await knownSymptoms(
    sql,
    [...wanted.values()].map(({ repo, symptom }) => ({ repo, fingerprint: symptom.fingerprint })),
  );
  for (const { repo, fingerprint } of symptoms) wanted.delete(`${repo}\n${fingerprint}`);
  const keys = [...wanted.values()].flatMap(({ repo, symptom }) =>
    likenessKeys(symptom).map(([, key]) => ({ repo, key })),
  );
  const alike = keys.length > 0 ? await originalsUnder(sql, keys) : [];
  const firstJobs = await firstJobsWith(
    sql,
    failures.map(({ repo, symptoms }) => ({ repo, signature: signatureOf(symptoms) })),
  );
  const resolved = await resolvedByPeople(sql, [...alsoIssues, ...[...symptoms, ...alike].map(({ issue }) => issue)]);
  return { symptoms, alike, firstJobs, resolved };
}
