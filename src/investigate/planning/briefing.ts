import type { Job } from '../../store/job.ts';
import { laneOf, shortCommit } from '../../triage/history.ts';
import type { Subject } from '../investigate.ts';

const SYMPTOMS = 8;
const JOBS = 3;

const IN_STREAM =
  'This is a stream of events, not CI, so blame is infra or unknown. The jobs hit are hours and have no lines. The events ' +
  'are lines of the passed jobs, and readers can query them in the tables events and event_counts. Quote one of them.';

const jobLine = (job: Job): string =>
  [job.id, new Date(job.time).toISOString().slice(0, 16), job.name, laneOf(job), shortCommit(job.commit)]
    .filter(Boolean)
    .join(' | ');

/** The figures that code has worked out. It holds no log text but the symptoms' one-line titles. */
export async function briefingOf({
  issue,
  symptoms,
  byCode,
  facts: { hits, first, history, scope },
}: Subject): Promise<object> {
  const { blame, onset, lastGood, firstBad, suspects, differences, notes } = byCode;
  return {
    issue: issue.id,
    repo: issue.repo,
    defaultBranch: history.defaultBranch,
    hasCheckout: (await scope.checkout()) !== undefined,
    symptoms: symptoms
      .slice(0, SYMPTOMS)
      .map(({ title, jobs, job, lines }) => ({ title, jobs, job, line: lines[0]?.n })),
    symptomsInAll: symptoms.length,
    jobsHit: hits.length,
    someHit: [...new Set([first, ...hits.slice(1 - JOBS)])].map(jobLine),
    passingBefore: history.passingLogs(first, 1).map(jobLine),
    blame,
    onset,
    lastGood: lastGood && shortCommit(lastGood),
    firstBad: firstBad && shortCommit(firstBad),
    suspects: suspects.map((suspect) => ({ ...suspect, commit: shortCommit(suspect.commit) })),
    differences: differences.map(({ text }) => text),
    notes,
    ...(issue.inStream && { stream: IN_STREAM, events: byCode.evidence.map(({ job, n }) => ({ job, n })) }),
  };
}
