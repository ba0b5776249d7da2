import { makeSymptom, type Symptom } from '../../logs/symptoms/symptom.ts';
import type { Facts, Job } from '../../store/job.ts';

export const HOUR_MS = 3_600_000;
/** The workflow of the jobs that hold a stream's events, and of its episodes. */
export const EVENTS = 'events';

/**
 * An hour in which a stream left its routine in one way. It is stored as a failed job with these facts and no log of
 * its own, and from there on is matched and investigated as any other.
 */
export interface Episode extends Facts {
  what: 'new' | 'surge' | 'silence' | 'flood' | 'answer';
  kind: string;
  /** What its issue is known by: the kind as it was first raised, or the answer that screening gave. */
  subject: string;
  gravity: 'error' | 'below error';
  title: string;
  /** What the cascade said of it, where the stream has a question. */
  asked: string;
}

export const isEpisode = (job: Pick<Job, 'workflow' | 'status' | 'log' | 'run'>): boolean =>
  job.workflow === EVENTS && job.status === 'failed' && job.log === 'none' && job.run === EVENTS;

export function symptomOfEpisode({ what, subject, gravity, title }: Episode): Symptom {
  return makeSymptom({ kind: 'event', title, text: `${what}, ${gravity}\n${subject}`, step: '', lines: [] });
}
