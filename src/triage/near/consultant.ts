import { labelsOf } from '../../decide/answers.ts';
import { Cascade } from '../../decide/cascade.ts';
import { billingOf, type CascadeOptions } from '../../decide/options.ts';
import type { Tier } from '../../decide/tiers/tier.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { Symptom } from '../../logs/symptoms/symptom.ts';
import { ModelFailure } from '../../models/failure.ts';
import { Model } from '../../models/model.ts';
import type { ChatClient, ModelSpec } from '../../models/providers.ts';
import type { Job } from '../../store/job.ts';
import type { Sql } from '../../store/postgres/sql.ts';
import { countModelMatches, hasOriginals, type Original, originalsOf } from '../../store/postgres/symptom-search.ts';
import type { Store } from '../../store/store.ts';
import type { NearMatch } from './alike.ts';
import { pairState, SAME_CAUSE } from './same-cause.ts';
import { IssueSearch } from './search.ts';
import { askTriager, type Suggestion } from './triager.ts';
import { differenceThatMatters } from './wording.ts';

/** A job with more unknown symptoms than this goes straight to the triager, which sees them together. */
const PAIRED_SYMPTOMS = 3;
/** An issue that models have worded this many ways is turning into a catch-all, and takes no more. */
export const MAX_MODEL_MATCHES = 25;
const COMPARED_ORIGINALS = 50;
const MODEL_TIMEOUT_MS = 30_000;
/** The triager's "unsure" leans to no, and settles nothing. */
const UNSURE_OF_YES = 0.4;

export type ConsultantOptions = CascadeOptions & { cheap?: ModelSpec | undefined };

/** Puts to models the symptoms that code could not match, one job at a time. */
export class Consultant {
  readonly cascade: Cascade;
  readonly #triager: Model<ChatClient> | undefined;
  readonly #hasDecider: boolean;
  readonly #onNotice: CascadeOptions['onNotice'];
  #hasComplained = false;
  /** Whether the triager names the issue of the pair that the cascade is being asked about. */
  #agrees = async (): Promise<boolean> => false;

  constructor(options: ConsultantOptions) {
    const { cheap } = options;
    const triager = cheap && new Model<ChatClient>(cheap, billingOf(options), MODEL_TIMEOUT_MS);
    const asTier: Tier | undefined = triager && {
      teaches: cheap.teaches,
      ask: async () => {
        const yes = (await this.#agrees()) ? 1 : UNSURE_OF_YES;
        return {
          model: `triager on ${triager.name}`,
          answers: [labelsOf(SAME_CAUSE).map((label) => (label === 'true' ? yes : 1 - yes))],
        };
      },
    };
    this.cascade = new Cascade({ ...options, cheap: asTier, frontier: undefined });
    this.#triager = triager;
    this.#hasDecider = options.decider !== undefined;
    this.#onNotice = options.onNotice;
  }

  /** With no tier that could answer, nothing is asked or embedded. */
  get canAnswer(): boolean {
    return this.#triager !== undefined || this.#hasDecider || this.cascade.settlesLocally(SAME_CAUSE);
  }

  /** Matches by fingerprint, for those of the symptoms that a tier is sure of. */
  async consult(store: Store, job: Job, symptoms: Symptom[]): Promise<Map<string, NearMatch>> {
    const sql = await store.postgres();
    const matches = new Map<string, NearMatch>();
    if (symptoms.length === 0 || !(await hasOriginals(sql, job.repo))) return matches;
    const search = new IssueSearch(sql, this.cascade.embedder, job.repo);
    let asked: Promise<Suggestion | undefined> | undefined;
    const suggestion = (): Promise<Suggestion | undefined> => {
      asked ??= this.#suggest(store, {
        job,
        symptoms: symptoms.filter(({ fingerprint }) => !matches.has(fingerprint)),
        search,
      });
      return asked;
    };
    for (const symptom of symptoms.length <= PAIRED_SYMPTOMS ? symptoms.filter(({ kind }) => kind !== 'none') : []) {
      for (const original of await search.candidatesFor(symptom)) {
        this.#agrees = async () => (await suggestion())?.hit.issue === original.issue;
        const match = !matches.has(symptom.fingerprint) && (await this.#decide(sql, original, symptom));
        if (match) matches.set(symptom.fingerprint, match);
      }
    }
    const left = symptoms.filter(({ fingerprint }) => !matches.has(fingerprint));
    const suggested = left.length > 0 ? await suggestion() : undefined;
    if (suggested)
      for (const { fingerprint } of left)
        matches.set(fingerprint, { original: suggested.hit, by: 'cheap', why: suggested.why });
    return matches;
  }

  /** The triager's own word is left for the end, where it counts for the whole job. */
  async #decide(sql: Sql, original: Original, symptom: Symptom): Promise<NearMatch | undefined> {
    if (differenceThatMatters(original, symptom) || (await countModelMatches(sql, original.issue)) >= MAX_MODEL_MATCHES)
      return undefined;
    const { answer, settledBy, confidence } = await this.cascade.decide(pairState(original, symptom), SAME_CAUSE, {
      role: 'triage',
      unattended: true,
    });
    return answer && settledBy !== 'cheap'
      ? { original, by: settledBy, why: `the same cause, with confidence ${confidence.toFixed(2)}` }
      : undefined;
  }

  async #suggest(
    store: Store,
    asked: { job: Job; symptoms: Symptom[]; search: IssueSearch },
  ): Promise<Suggestion | undefined> {
    if (!this.#triager) return undefined;
    try {
      const suggestion = await askTriager(this.#triager, {
        ...asked,
        clickhouse: store.clickhouse,
        onCall: (call) => this.cascade.log.bill(call, 'triager', 'cheap'),
      });
      if (!suggestion) return undefined;
      const sql = await store.postgres();
      const originals = await originalsOf(sql, suggestion.hit.issue, COMPARED_ORIGINALS);
      const isApart = asked.symptoms.some((symptom) =>
        originals.some((original) => differenceThatMatters(original, symptom)),
      );
      return isApart || (await countModelMatches(sql, suggestion.hit.issue)) >= MAX_MODEL_MATCHES
        ? undefined
        : suggestion;
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      if (!this.#hasComplained)
        this.#onNotice?.(
          safeText(`The triager gave no answer, so job ${asked.job.id} counts as new: ${error.message}`),
        );
      this.#hasComplained = true;
      return undefined;
    }
  }
}
