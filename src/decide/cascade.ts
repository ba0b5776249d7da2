import { randomUUID } from 'node:crypto';
import { type LazyEmbedder, lazyEmbedder } from '../models/embedder.ts';
import { parseAnswer } from './answers.ts';
import { Climb, type Ladder, type Limits } from './climb.ts';
import type { Calibration } from './fitting/calibrate.ts';
import { Fitter, type Fitting } from './fitting/fitter.ts';
import { standingsOf, type TierStanding } from './fitting/standing.ts';
import type { Evidence } from './fitting/threshold.ts';
import { type Cost, costsIn } from './log/costs.ts';
import {
  type Decision,
  type DecisionEntry,
  decisionId,
  type LabelEntry,
  now,
  type OldAnswer,
  questionOfId,
} from './log/entries.ts';
import { LogFiles } from './log/log-files.ts';
import { type Waiting, waitingIn } from './log/waiting.ts';
import { billingOf, type CascadeOptions, folderOf } from './options.ts';
import { Pending } from './pending.ts';
import { type Answer, type AnswerOf, checked, digest, type Question, questionKey, type State } from './question.ts';
import { DEFAULT_AUDIT_SHARE, isSampled } from './sampling.ts';
import { safeState } from './state.ts';
import { hostedTiers } from './tiers/hosted.ts';

export type Decisions<Questions> = { [Name in keyof Questions]: Decision<AnswerOf<Questions[Name]>> };

/** Answers typed questions by the cheapest tier that can be trusted. */
export class Cascade {
  readonly log: LogFiles;
  readonly embedder: LazyEmbedder;
  readonly #ladder: Ladder;
  readonly #fitter: Fitter;
  readonly #auditShare: number;
  readonly #refits: boolean;
  readonly #onNotice: (message: string) => void;
  readonly #background = new Set<Promise<unknown>>();

  constructor(options: CascadeOptions = {}) {
    const { auditShare = DEFAULT_AUDIT_SHARE, embedding = {}, person } = options;
    if (!(auditShare >= 0 && auditShare <= 1))
      throw new RangeError(`The audit share must be from 0 to 1, not ${auditShare}.`);
    const folder = folderOf(options);
    this.#auditShare = auditShare;
    this.#refits = options.refit ?? true;
    this.#onNotice = options.onNotice ?? ((message) => console.error(`culprit: ${message}`));
    const embedder = lazyEmbedder(embedding, (why) =>
      this.#onNotice(`The local tier is off, as its embedding model can't be had: ${why}`),
    );
    const hosted = hostedTiers(options, billingOf(options));
    this.embedder = embedder;
    this.log = new LogFiles(folder);
    this.#ladder = { log: this.log, embedder, hosted, person };
    this.#fitter = new Fitter({ folder, embedder, log: this.log, top: hosted.at(-1)?.name ?? 'local' });
  }

  /** Whether a hosted model is named. */
  get hasModels(): boolean {
    return this.#ladder.hosted.length > 0;
  }

  /** A model's failure never throws. It sends the question up, and in the end leaves `answer` null. */
  decide<S extends State, Q extends Question<S>>(
    state: S,
    question: Q,
    limits?: Limits,
  ): Promise<Decision<AnswerOf<Q>>>;
  decide<S extends State, Qs extends Record<string, Question<S>>>(
    state: S,
    questions: Qs,
    limits?: Limits,
  ): Promise<Decisions<Qs>>;
  async decide(state: State, asked: Question | Record<string, Question>, limits: Limits = {}): Promise<unknown> {
    const isOne = typeof asked.type === 'string';
    const entries = await this.#climb(state, isOne ? [asked as Question] : Object.values(asked), this.#ladder, limits);
    const decisions = this.#record(entries);
    return isOne ? decisions[0] : Object.fromEntries(Object.keys(asked).map((name, index) => [name, decisions[index]]));
  }

  /**
   * Gives the old path's answer as soon as it has one. The cascade answers on the side, and both are logged.
   * `usd` is what the old path costs for one answer.
   */
  async shadow<S extends State, Q extends Question<S>, Old extends AnswerOf<Q>>(
    state: S,
    question: Q,
    oldPath: () => Old | PromiseLike<Old>,
    { usd, ...limits }: Limits & { usd?: number | undefined } = {},
  ): Promise<Old> {
    const answer = await oldPath();
    this.#inBackground('Shadow mode', () => this.compare(state, question, { answer, usd }, limits));
    return answer;
  }

  /** Shadow mode for an answer that is already known. It gives what the cascade would have decided. */
  async compare<S extends State>(
    state: S,
    question: Question<S>,
    old: OldAnswer,
    limits: Limits = {},
  ): Promise<Decision> {
    const shadow = { answer: parseAnswer(question, old.answer), usd: old.usd };
    const entries = await this.#climb(
      state,
      [question],
      { ...this.#ladder, person: undefined },
      { role: 'shadow', ...limits },
    );
    return this.#record(entries.map((entry) => ({ ...entry, shadow })))[0] as Decision;
  }

  /** Notes the answer that turned out right. Report outcomes whether or not the cascade was right. */
  outcome<Value extends Answer>(decision: Decision<Value> | string, answer: Value): Promise<Answer> {
    return this.#label(decision, 'outcome', answer);
  }

  /** Notes a person's answer to what was waiting. The same state gets it from then on. */
  answer(decision: { id: string } | string, answer: Answer): Promise<Answer> {
    return this.#label(decision, 'person', answer);
  }

  /** What a person has answered since this decision was left to them, or null. */
  answerTo<Value extends Answer>({ id, time }: Decision<Value>): Value | null {
    const known = this.log.knownAnswer(questionOfId(id), id);
    return known?.by === 'person' && known.time >= time ? (known.answer as Value) : null;
  }

  /**
   * Logs examples for the local tier, without refitting. One that it has already changes nothing. Corrections train it
   * too, but are no sample of its work, and so never prove it.
   */
  addExamples<Q extends Question>(
    question: Q,
    examples: Iterable<{ state: State; answer: AnswerOf<Q> }>,
    by: 'example' | 'correction' = 'example',
  ): void {
    const key = questionKey(checked(question));
    const labels = Array.from(examples, ({ state, answer }): LabelEntry => {
      const safe = safeState(state);
      return {
        kind: 'label',
        question: key,
        time: now(),
        id: decisionId(key, safe.key),
        by,
        answer: parseAnswer(question, answer),
        state: safe.value,
      };
    });
    this.log.define(key, question);
    const latest = [...new Map(labels.map((label) => [label.id, label])).values()];
    this.log.label(
      key,
      latest.filter(({ id, answer }) => this.log.knownAnswer(key, id)?.answer !== answer),
    );
  }

  /** Gives the local tier examples, and refits it and its threshold. */
  async teach<Q extends Question>(
    question: Q,
    examples: Iterable<{ state: State; answer: AnswerOf<Q> }>,
    fitting?: Fitting,
  ): Promise<Calibration> {
    this.addExamples(question, examples);
    return this.#fitter.calibrate(question, fitting);
  }

  /** Refits every question that has been asked. */
  calibrate(fitting?: Fitting): Promise<Calibration[]> {
    return this.#fitter.calibrateAll(fitting);
  }

  /** Each tier's threshold as it is in force, beside its trials. Nothing is refitted. */
  standings(question: Question, hosted: Evidence[]): TierStanding[] {
    const { learnt } = this.#fitter.fits.of(questionKey(question));
    return standingsOf(question, learnt, hosted, this.#ladder.hosted.at(-1)?.name ?? 'local');
  }

  settlesLocally(question: Question): boolean {
    return this.#fitter.fits.of(questionKey(question)).localThreshold(question) !== null;
  }

  waiting(options?: { checks?: boolean }): Promise<Waiting[]> {
    return waitingIn(this.log, options);
  }

  costs(since?: Date): Promise<Cost[]> {
    return costsIn(this.log, since?.toISOString());
  }

  /** Waits for shadow answers and refits that are still under way. */
  async idle(): Promise<void> {
    while (this.#background.size > 0) await Promise.all(this.#background);
  }

  async #climb(given: State, questions: Question[], ladder: Ladder, limits: Limits): Promise<DecisionEntry[]> {
    const started = performance.now();
    const state = safeState(given);
    const hasTeacher = ladder.hosted.some(({ tier }) => tier.teaches);
    const pending = questions.map((question) => {
      const key = this.#fitter.define(question);
      // A person's leave to do the irreversible is for one time, so each asking is a decision of its own.
      const id = decisionId(key, question.action === 'irreversible' ? digest(randomUUID(), 16) : state.key);
      const fit = this.#fitter.fits.of(key);
      const localTrials = fit.learnt.evidence.find(({ tier }) => hasTeacher && tier === 'local')?.trials.length;
      return new Pending({ id, key, question, fit, sampled: isSampled(id, this.#auditShare, localTrials) });
    });
    const decisions = await new Climb(ladder, state, pending, { ...limits, started }).run(given);
    return pending.map(({ key, sampled }, index) => ({
      kind: 'decision',
      question: key,
      state: state.value,
      sampled,
      ...(limits.unattended && { unattended: true }),
      ...(decisions[index] as Decision),
    }));
  }

  #record(entries: DecisionEntry[]): Decision[] {
    this.log.append(entries);
    for (const { question, attempts, shadow } of entries) {
      const tellsSomething =
        shadow ||
        attempts.some(
          ({ accepted, teaches, audit, tier, ms }) => accepted && (teaches || audit || (tier === 'person' && ms > 0)),
        );
      if (tellsSomething) this.#learnt(question);
    }
    return entries.map(({ kind, question, state, sampled, ...decision }) => decision);
  }

  async #label(decision: { id: string } | string, by: LabelEntry['by'], given: Answer): Promise<Answer> {
    const id = typeof decision === 'string' ? decision : decision?.id;
    if (typeof id !== 'string') throw new TypeError('Give one awaited decision, or its id.');
    const key = questionOfId(id);
    const exists = typeof decision !== 'string' || this.log.hasDecision(id);
    const question = exists ? await this.#fitter.question(key) : undefined;
    if (!question) throw new RangeError(`There is no decision "${id}".`);
    const answer = parseAnswer(question, given);
    this.log.label(key, [{ kind: 'label', question: key, time: now(), id, by, answer }]);
    this.#learnt(key);
    return answer;
  }

  #learnt(key: string): void {
    const question = this.#refits ? this.#fitter.dueAfterLesson(key) : undefined;
    if (question) this.#inBackground('Refitting', () => this.#fitter.calibrate(question));
  }

  #inBackground(name: string, work: () => Promise<unknown>): void {
    const task = work()
      .catch((error: Error) => this.#onNotice(`${name} failed: ${error.message}`))
      .finally(() => this.#background.delete(task));
    this.#background.add(task);
  }
}
