import type { Symptom } from '../logs/symptoms/symptom.ts';
import type { Job } from '../store/job.ts';
import type { Original } from '../store/postgres/symptom-search.ts';
import type { KnownSymptom, LastSeen, NewSymptom } from '../store/postgres/symptoms.ts';
import type { Known } from './known.ts';
import { Alike, type NearMatch } from './near/alike.ts';
import { likenessKeys } from './near/likeness.ts';
import { wordKeys } from './near/wording.ts';

/** A job's first few symptoms stand for it in searches by words and by meaning. */
const LEADING = 3;

const key = (...parts: string[]): string => parts.join('\n');

/** Which issue each symptom belongs to, as a batch of jobs adds to what is known. */
export class Filings {
  readonly added: NewSymptom[] = [];
  readonly lastSeen = new Map<string, LastSeen>();
  readonly #symptoms: Map<string, KnownSymptom>;
  readonly #originals = new Map<string, Original>();
  readonly #alike = new Alike();

  constructor({ symptoms, alike }: Known) {
    this.#symptoms = new Map(
      symptoms.map((symptom) => [key(symptom.repo, symptom.fingerprint, symptom.jobName), symptom]),
    );
    for (const found of alike) this.#addOriginal(found, [found.key]);
  }

  of({ repo, name }: Job, { fingerprint }: Symptom): KnownSymptom | undefined {
    return this.#symptoms.get(key(repo, fingerprint, name)) ?? this.#symptoms.get(key(repo, fingerprint, ''));
  }

  alike(job: Job, symptom: Symptom): NearMatch | undefined {
    return this.#alike.match(job, likenessKeys(symptom));
  }

  /** From now on the symptom is known word for word, so the next job with it needs no search and no model. */
  fileAsMatch(job: Job, symptom: Symptom, { original, by, why }: NearMatch): void {
    this.#add(job, symptom, {
      issue: original.issue,
      matchedTo: original.fingerprint,
      matchedBy: by,
      why,
      isLead: true,
    });
  }

  fileAsNew(job: Job, symptoms: Symptom[], issue: number): void {
    for (const [index, symptom] of symptoms.entries()) {
      const added = this.#add(job, symptom, {
        issue,
        matchedTo: null,
        matchedBy: null,
        why: null,
        isLead: index < LEADING,
      });
      this.#addOriginal({ ...added }, added.keys);
    }
  }

  noteSeen({ repo, id, time }: Job, filing: KnownSymptom): void {
    const fingerprint = filing.matchedTo ?? filing.fingerprint;
    const seen = { repo, fingerprint, lastJob: id, lastTime: time };
    this.lastSeen.set(key(repo, fingerprint), seen);
    const original = this.#originals.get(key(repo, fingerprint));
    if (original && original.lastTime <= time) Object.assign(original, seen);
  }

  #add(
    { repo, id, time }: Job,
    symptom: Symptom,
    filing: Pick<NewSymptom, 'issue' | 'matchedTo' | 'matchedBy' | 'why' | 'isLead'>,
  ): NewSymptom {
    const { fingerprint, kind, title, text } = symptom;
    const keys = [
      ...likenessKeys(symptom).map(([, likeness]) => likeness),
      ...(filing.isLead && kind !== 'none' ? wordKeys(symptom) : []),
    ];
    const added = {
      ...filing,
      repo,
      fingerprint,
      jobName: '',
      kind,
      title,
      text,
      keys,
      firstJob: id,
      lastJob: id,
      lastTime: time,
    };
    this.added.push(added);
    this.#symptoms.set(key(repo, fingerprint, ''), added);
    return added;
  }

  #addOriginal(found: Original, keys: string[]): void {
    const original = this.#originals.get(key(found.repo, found.fingerprint)) ?? found;
    this.#originals.set(key(found.repo, found.fingerprint), original);
    for (const likeness of keys) this.#alike.add(likeness, original);
  }
}
