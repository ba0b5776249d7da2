import type { Standing } from '../store/postgres/issues.ts';
import type { Blame } from '../store/postgres/verdicts.ts';
import type { Failure } from './failures.ts';
import { type History, laneOf } from './history.ts';

/** An issue's blame, from that of its jobs. */
function issueBlame(failures: Failure[], history: History): Blame {
  const count = (blame: Blame): number => failures.filter((failure) => failure.blame === blame).length;
  if (count('infra') * 2 >= failures.length) return 'infra';
  const hit = new Set(failures.map(({ job }) => job));
  const failedAgain = failures.filter(
    ({ job, blame }) => blame !== 'flaky' && history.onSameCode(job).some((run) => hit.has(run)),
  );
  // A pass on old code, before every run began to fail, is no sign of flakiness.
  const recovered = failures.filter(({ job }) =>
    history.onSameCode(job).some((run) => run.status === 'passed' && run.time >= job.time),
  );
  if (recovered.length * 2 > failedAgain.length) return 'flaky';
  if (count('main') > 0) return 'main';
  if (count('change') > 0) return 'change';
  return count('flaky') === 1 && failures.length === 1 ? 'flaky' : 'unknown';
}

/** An issue seen on one pull request only is its author's, and closes when the jobs that it hit pass there. */
export function standingOf(id: number, failures: Failure[], history: History): Standing {
  const blame = issueBlame(failures, history);
  const [request, ...others] = new Set(failures.map(({ job }) => job.pullRequest));
  if (!request || others.length > 0 || blame === 'flaky' || blame === 'infra')
    return { id, blame, pullRequest: null, closedBy: null };
  const passes = failures.every(({ job }) =>
    history.runsOf(job, laneOf(job)).some((run) => run.time > job.time && run.status === 'passed'),
  );
  return { id, blame, pullRequest: request, closedBy: passes ? 'passed' : null };
}
