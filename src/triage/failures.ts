import type { Job } from '../store/job.ts';
import type { Sql } from '../store/postgres/sql.ts';
import { type JudgedJob, judgedSince } from '../store/postgres/verdicts.ts';
import { groupBy, type History } from './history.ts';

/** A job with its verdict. */
export interface Failure extends JudgedJob {
  job: Job;
}

/** The judged jobs in each of these histories, oldest first. */
export async function loadFailures(sql: Sql, histories: Map<string, History>): Promise<Map<string, Failure[]>> {
  const periods = [...histories].flatMap(([repo, { jobs }]) => (jobs[0] ? [{ repo, since: jobs[0].time }] : []));
  const failures = (await judgedSince(sql, periods)).flatMap((judged) => {
    const job = histories.get(judged.repo)?.job(judged.id);
    return job ? [{ ...judged, job }] : [];
  });
  return groupBy(failures, (failure) => failure.repo);
}

/** Files each failure under each of its keys, keeping their order. */
export function failuresBy<Key>(failures: Failure[], keysOf: (failure: Failure) => Key[]): Map<Key, Failure[]> {
  const groups = new Map<Key, Failure[]>();
  for (const failure of failures) {
    for (const key of keysOf(failure)) {
      const group = groups.get(key);
      if (!group) groups.set(key, [failure]);
      else if (group.at(-1) !== failure) group.push(failure);
    }
  }
  return groups;
}
