import { TIERS } from '../decide/tiers/tier.ts';
import type { Job } from '../store/job.ts';
import type { Issue, NewIssue } from '../store/postgres/issues.ts';
import type { KnownSymptom } from '../store/postgres/symptoms.ts';
import type { NewVerdict } from '../store/postgres/verdicts.ts';
import type { Examined } from './examine.ts';
import { Filings } from './filings.ts';
import { type Known, signatureOf } from './known.ts';
import type { NearMatch } from './near/alike.ts';

type HoldsFix = (job: Job, issue: Issue) => Promise<boolean>;

function whyKnown(filings: KnownSymptom[]): string {
  const matched = filings.find(({ matchedBy }) => matchedBy);
  return matched
    ? `the same symptoms, first matched by the ${matched.matchedBy} tier: ${matched.why}`
    : 'the same symptoms';
}

/** Gives verdicts to jobs in order, and gathers what has to be saved. */
export class Matcher {
  readonly verdicts: NewVerdict[] = [];
  readonly newIssues: NewIssue[] = [];
  readonly regressed: number[] = [];
  readonly filings: Filings;
  readonly #firstJobs: Map<string, { id: string; issues: number[] }>;
  readonly #resolved: Map<number, Issue>;
  readonly #holdsFix: HoldsFix;
  #nextIssue: number;

  constructor(known: Known, nextIssue: number, holdsFix: HoldsFix) {
    this.filings = new Filings(known);
    this.#firstJobs = new Map(known.firstJobs.map((first) => [`${first.repo}\n${first.signature}`, first]));
    this.#resolved = new Map(known.resolved.map((issue) => [issue.id, issue]));
    this.#nextIssue = nextIssue;
    this.#holdsFix = holdsFix;
  }

  /** `byModels` has the matches that models made, by fingerprint. */
  async judge(examined: Examined, byModels: ReadonlyMap<string, NearMatch>): Promise<void> {
    const { job } = examined;
    const { repo, id } = job;
    if ('knockOn' in examined) {
      this.verdicts.push({ repo, id, verdict: 'new', settledBy: 'rule', knockOn: examined.knockOn, sightings: [] });
      return;
    }
    const { symptoms, outage, note } = examined;
    const near = symptoms.flatMap((symptom) => {
      const match =
        !this.filings.of(job, symptom) && (this.filings.alike(job, symptom) ?? byModels.get(symptom.fingerprint));
      if (match) this.filings.fileAsMatch(job, symptom, match);
      return match ? [{ ...match, lastJob: match.original.lastJob }] : [];
    });
    const unknown = symptoms.filter((symptom) => !this.filings.of(job, symptom));
    const ordered = [...unknown, ...symptoms.filter((symptom) => !unknown.includes(symptom))];
    if (unknown[0]) {
      this.newIssues.push({ id: this.#nextIssue, repo, title: unknown[0].title });
      this.filings.fileAsNew(job, unknown, this.#nextIssue++);
    }
    const filed = ordered.map((symptom) => this.filings.of(job, symptom) as KnownSymptom);
    for (const filing of filed) this.filings.noteSeen(job, filing);
    const sightings = ordered.map(({ fingerprint, step, lines }, at) => ({
      fingerprint,
      step,
      lines,
      original: filed[at]?.matchedTo ?? fingerprint,
      issue: (filed[at] as KnownSymptom).issue,
    }));
    const issues = [...new Set(filed.map(({ issue }) => issue))];
    const cameBack = await this.#reopen(job, issues);
    const signature = signatureOf(symptoms);
    const twin = this.#twinOf(job, signature, issues);
    const common = { repo, id, signature, outage, note, sightings };
    if (unknown.length > 0) {
      this.verdicts.push({ ...common, verdict: 'new', settledBy: 'rule' });
      return;
    }
    const [leastSure] = near.sort((a, b) => TIERS.indexOf(b.by) - TIERS.indexOf(a.by));
    this.verdicts.push({
      ...common,
      verdict: cameBack ? 'regression' : 'repeat',
      sameAs: [twin, leastSure?.lastJob, leastSure?.original.firstJob, filed[0]?.firstJob].find(
        (other) => other && other !== id,
      ),
      settledBy: leastSure?.by ?? 'rule',
      why: leastSure?.why ?? whyKnown(filed),
    });
  }

  /** The first job with just these symptoms, unless a person has split it off into another issue. */
  #twinOf({ repo, id }: Job, signature: string, issues: number[]): string | undefined {
    const twin = this.#firstJobs.get(`${repo}\n${signature}`);
    if (!twin) this.#firstJobs.set(`${repo}\n${signature}`, { id, issues });
    return twin?.issues.some((issue) => issues.includes(issue)) ? twin.id : undefined;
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
