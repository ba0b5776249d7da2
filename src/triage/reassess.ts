import { closeQuietIssues, type Standing, saveStandings } from '../store/postgres/issues.ts';
import { markFresh, type Repo } from '../store/postgres/repos.ts';
import type { Postgres } from '../store/postgres/sql.ts';
import { type Assessment, saveAssessments } from '../store/postgres/verdicts.ts';
import { Blamer } from './blame.ts';
import { type Failure, failuresBy, loadFailures } from './failures.ts';
import { DAY_MS, type History } from './history.ts';
import { possibleCauses } from './knock-on.ts';
import { standingOf } from './standing.ts';

const QUIET_DAYS = 30;
/** A new job can change the blame of one this much older: GitHub allows a re-run for 30 days. */
const RECONSIDER_MS = 30 * DAY_MS;

function linkKnockOn(failure: Failure, history: History, withFaults: Map<string, Failure>): Partial<Assessment> {
  const causes = possibleCauses(failure.job, history, failure.knockOn === 'cancelled').flatMap(
    (job) => withFaults.get(job.id) ?? [],
  );
  const cause = causes.find(({ job }) => job.workflow === failure.job.workflow) ?? causes[0];
  if (!cause) return { verdict: 'new', sameAs: null, blame: 'unknown', proof: null };
  return { verdict: 'repeat', sameAs: cause.id, blame: cause.blame, proof: `follows from job ${cause.id}` };
}

/** Updates `failures` in place, and returns those that changed. */
function reassessJobs(failures: Failure[], history: History, since: number): Assessment[] {
  const blamer = new Blamer(history, failures);
  const withFaults = new Map(failures.filter((failure) => !failure.knockOn).map((failure) => [failure.id, failure]));
  const changed: Assessment[] = [];
  // Knock-on failures take their blame from other jobs, so they go last.
  for (const failure of [...withFaults.values(), ...failures.filter(({ knockOn }) => knockOn)]) {
    if (failure.job.time < since) continue;
    const update = failure.knockOn ? linkKnockOn(failure, history, withFaults) : blamer.blame(failure);
    if (Object.entries(update).every(([field, value]) => failure[field as keyof Assessment] === value)) continue;
    const { repo, id, verdict, sameAs, blame, proof } = Object.assign(failure, update);
    changed.push({ repo, id, verdict, sameAs, blame, proof });
  }
  return changed;
}

/**
 * Works out blame, the links of knock-on failures and the state of issues afresh. Their proof may arrive after the job,
 * as a pass on retry does, and the outcome must not depend on the order of arrival.
 */
export async function reassess(postgres: Postgres, repos: Repo[], histories: Map<string, History>): Promise<void> {
  const failuresByRepo = await loadFailures(postgres, histories);
  const assessments: Assessment[][] = [];
  const standings: Standing[] = [];
  for (const { repo, staleSince } of repos) {
    const history = histories.get(repo) as History;
    const failures = failuresByRepo.get(repo) ?? [];
    const since = (staleSince ?? 0) - RECONSIDER_MS;
    assessments.push(reassessJobs(failures, history, since));
    for (const [issue, hits] of failuresBy(failures, ({ issues }) => issues)) {
      if (hits.some(({ job }) => job.time >= since)) standings.push(standingOf(issue, hits, history));
    }
  }
  const names = repos.map(({ repo }) => repo);
  await postgres.transaction(async (sql) => {
    await saveAssessments(sql, assessments.flat());
    await saveStandings(sql, standings);
    await closeQuietIssues(sql, names, QUIET_DAYS);
    await markFresh(sql, repos);
  });
}
