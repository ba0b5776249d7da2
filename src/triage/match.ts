import { fingerprintOf, type Symptom } from '../logs/symptoms/symptom.ts';
import type { Job } from '../store/job.ts';
import type { Issue, NewIssue } from '../store/postgres/issues.ts';
import type { KnownSymptom, NewSymptom } from '../store/postgres/symptoms.ts';
import type { NewVerdict } from '../store/postgres/verdicts.ts';
import type { Examined } from './examine.ts';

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
  firstJobs: { repo: string; signature: string; id: string; issues: number[] }[];
  resolved: Issue[];
  nextIssue: number;
}

const key = (...parts: string[]): string => parts.join('\n');

/** Gives verdicts to jobs in order, by exact match of their symptoms, and gathers what has to be saved. */
export class Matcher {
  readonly verdicts: NewVerdict[] = [];
  readonly newIssues: NewIssue[] = [];
  readonly newSymptoms: NewSymptom[] = [];
  readonly regressed: number[] = [];
  readonly #symptoms: Map<string, KnownSymptom>;
  readonly #firstJobs: Map<string, { id: string; issues: number[] }>;
  readonly #resolved: Map<number, Issue>;
  readonly #holdsFix: (job: Job, issue: Issue) => Promise<boolean>;
  #nextIssue: number;

  constructor(known: Known, holdsFix: (job: Job, issue: Issue) => Promise<boolean>) {
    this.#symptoms = new Map(
      known.symptoms.map((symptom) => [key(symptom.repo, symptom.fingerprint, symptom.jobName), symptom]),
    );
    this.#firstJobs = new Map(known.firstJobs.map((first) => [key(first.repo, first.signature), first]));
    this.#resolved = new Map(known.resolved.map((issue) => [issue.id, issue]));
    this.#nextIssue = known.nextIssue;
    this.#holdsFix = holdsFix;
  }

  async judge(examined: Examined): Promise<void> {
    const { job } = examined;
    const { repo, id } = job;
    if ('knockOn' in examined) {
      this.verdicts.push({ repo, id, verdict: 'new', knockOn: examined.knockOn, sightings: [] });
      return;
    }
    const { symptoms, outage, note } = examined;
    const unknown = symptoms.filter((symptom) => !this.#filing(job, symptom));
    const known = symptoms.filter((symptom) => this.#filing(job, symptom));
    if (unknown.length > 0) this.#openIssue(job, unknown);
    const filed = [...unknown, ...known].map((symptom) => ({
      symptom,
      filing: this.#filing(job, symptom) as KnownSymptom,
    }));
    const sightings = filed.map(({ symptom: { fingerprint, step, lines }, filing }) => ({
      fingerprint,
      step,
      lines,
      issue: filing.issue,
    }));
    const issues = [...new Set(sightings.map((sighting) => sighting.issue))];
    const cameBack = await this.#reopen(job, issues);
    const signature = signatureOf(symptoms);
    const twin = this.#firstJobs.get(key(repo, signature));
    if (!twin) this.#firstJobs.set(key(repo, signature), { id, issues });
    // A person may have split the job with the same symptoms off into another issue.
    const earlier = twin?.issues.some((issue) => issues.includes(issue)) ? twin.id : filed[0]?.filing.firstJob;
    const isNew = unknown.length > 0;
    const verdict = isNew ? 'new' : cameBack ? 'regression' : 'repeat';
    this.verdicts.push({ repo, id, verdict, sameAs: isNew ? undefined : earlier, signature, outage, note, sightings });
  }

  #filing({ repo, name }: Job, { fingerprint }: Symptom): KnownSymptom | undefined {
    return this.#symptoms.get(key(repo, fingerprint, name)) ?? this.#symptoms.get(key(repo, fingerprint, ''));
  }

  #openIssue({ repo, id }: Job, symptoms: Symptom[]): void {
    const issue = this.#nextIssue++;
    this.newIssues.push({ id: issue, repo, title: symptoms[0]?.title ?? '' });
    for (const { fingerprint, kind, title, text } of symptoms) {
      const symptom = { repo, fingerprint, jobName: '', issue, firstJob: id, kind, title, text };
      this.newSymptoms.push(symptom);
      this.#symptoms.set(key(repo, fingerprint, ''), symptom);
    }
  }

  async #reopen(job: Job, issues: number[]): Promise<boolean> {
    const before = this.regressed.length;
    for (const id of issues) {
      const issue = this.#resolved.get(id);
      if (!issue || !(await this.#holdsFix(job, issue))) continue;
      this.#resolved.delete(id);
      this.regressed.push(id);
    }
    return this.regressed.length > before;
  }
}
