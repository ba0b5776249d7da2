import { redactText } from '../logs/read/redact.ts';
import type { LazyEmbedder } from '../models/embedder.ts';
import { type Call, raceAbort } from '../models/model.ts';
import { parseAnswer } from './answers.ts';
import type { Head } from './local/head.ts';
import { type Decision, type LabelEntry, now, totalUsd } from './log/entries.ts';
import type { LogFiles } from './log/log-files.ts';
import type { Pending } from './pending.ts';
import type { Question, State } from './question.ts';
import type { SafeState } from './state.ts';
import type { Hosted } from './tiers/hosted.ts';
import { askLocal } from './tiers/local.ts';
import type { Reply, TierName } from './tiers/tier.ts';

/** Puts a question to a person. It gives nothing if they don't answer, and the question then waits for review. */
export type AskPerson = (asked: { state: State; question: Question; decision: Decision }) => unknown;

export interface Ladder {
  log: LogFiles;
  embedder: LazyEmbedder;
  hosted: readonly Hosted[];
  person: AskPerson | undefined;
}

export interface Limits {
  /** When it runs out, whatever is still unsure is left to a person. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** What `costs` files the calls under. */
  role?: string | undefined;
  /** The caller has a safe default, so what no tier settles doesn't wait for review. */
  unattended?: boolean | undefined;
}

const messageOf = (error: unknown): string => redactText(error instanceof Error ? error.message : String(error));
const since = (start: number): number => Math.round((performance.now() - start) * 100) / 100;

/** Takes the questions about one state up the tiers together. Only those that a tier is unsure of go on to the next. */
export class Climb {
  readonly #ladder: Ladder;
  readonly #state: SafeState;
  readonly #pending: readonly Pending[];
  readonly #limits: Limits;
  readonly #started: number;

  constructor(ladder: Ladder, state: SafeState, pending: readonly Pending[], limits: Limits & { started: number }) {
    this.#started = limits.started;
    this.#ladder = ladder;
    this.#state = state;
    this.#pending = pending;
    this.#limits = limits;
  }

  /** Rules and people get the state as it was given. Everything else gets it redacted. */
  async run(given: State): Promise<Decision[]> {
    for (const pending of this.#pending) {
      const { rule } = pending.question;
      if (rule) await this.#askCaller('rule', pending, () => rule(given));
      if (pending.accepted.length === 0) this.#recall(pending);
    }
    await this.#askLocal();
    for (const index of this.#ladder.hosted.keys()) await this.#askHosted(index);
    const { person } = this.#ladder;
    for (const pending of this.#pending.filter(({ needsPerson }) => person && needsPerson)) {
      const asked = { state: given, question: pending.question, decision: pending.decision(since(this.#started)) };
      await this.#askCaller('person', pending, () => person?.(asked));
      const { id, key, accepted } = pending;
      const { tier, answer } = accepted.at(-1) ?? {};
      if (tier === 'person')
        this.#ladder.log.label(key, [
          { kind: 'label', question: key, time: now(), id, by: 'person', answer } as LabelEntry,
        ]);
    }
    return this.#pending.map((pending) => pending.decision(since(this.#started)));
  }

  /** Runs `work` for at most this share of the time that is left. */
  async #within<T>(share: number, work: (until: number) => T | PromiseLike<T>): Promise<T> {
    const { timeoutMs = Number.POSITIVE_INFINITY, signal } = this.#limits;
    const allowed = (this.#started + timeoutMs - performance.now()) * share;
    signal?.throwIfAborted();
    if (allowed <= 0) throw new Error('no time was left');
    const late = new AbortController();
    // A model stops itself just before this, and so gets to bill its request. A timer can't hold more than 24 days.
    const timer = allowed < 2 ** 31 ? setTimeout(() => late.abort(new Error('no answer in time')), allowed) : undefined;
    try {
      const working = Promise.resolve(work(performance.now() + allowed - 2));
      const timely = timer ? raceAbort(working, late.signal) : working;
      return await (signal ? raceAbort(timely, signal) : timely);
    } finally {
      clearTimeout(timer);
    }
  }

  async #askCaller(tier: 'rule' | 'person', pending: Pending, ask: () => unknown): Promise<void> {
    const started = performance.now();
    try {
      const given = await this.#within(tier === 'rule' ? 1 / (this.#ladder.hosted.length + 1) : 1, ask);
      if (given !== null && given !== undefined)
        pending.told(tier, parseAnswer(pending.question, given), since(started));
    } catch (error) {
      pending.failed(tier, messageOf(error), { usd: 0, ms: since(started) });
    }
  }

  /** What was answered for this very state needs no model. */
  #recall(pending: Pending): void {
    const known = this.#ladder.log.knownAnswer(pending.key, pending.id);
    if (known) pending.told(known.by === 'person' || known.by === 'correction' ? 'person' : 'local', known.answer, 0);
  }

  async #askLocal(): Promise<void> {
    const { embedder, hosted } = this.#ladder;
    // Unproven, its answer is worth the time only as a suggestion for a person.
    const asked = this.#pending.filter(
      ({ accepted, fit, localThreshold }) =>
        accepted.length === 0 && fit.learnt.head && (hosted.length === 0 || localThreshold !== null),
    );
    const heads = asked.map(({ fit }) => fit.learnt.head as Head);
    await this.#ask(asked, { tier: 'local', teaches: false, isTop: false }, 1 / (hosted.length + 1), (until) =>
      askLocal(embedder, { state: this.#state, heads, until }),
    );
  }

  async #askHosted(index: number): Promise<void> {
    const { hosted, log } = this.#ladder;
    const step = hosted[index] as Hosted;
    const { name, tier } = step;
    const isTop = index === hosted.length - 1;
    const asked = this.#pending.filter(({ accepted, needsAudit, sampled, fit, question }) => {
      if (accepted.length > 0) return needsAudit && name !== 'decider';
      // A model that may settle nothing is paid for only on the sample, by which it can earn its place back.
      return sampled || isTop || !step.model || fit.threshold(question, name, step.model, isTop) !== null;
    });
    const { role = 'decide', signal } = this.#limits;
    const teaches = name !== 'decider' && tier.teaches === true;
    await this.#ask(asked, { tier: name, teaches, isTop }, 1 / (hosted.length - index), async (until, calls) => {
      const onCall = (call: Call): void => {
        calls.push(call);
        log.bill(call, role, name);
      };
      const reply = await tier.ask({
        state: this.#state,
        questions: asked.map(({ question }) => question),
        until,
        signal,
        onCall,
      });
      step.model = reply.model;
      return reply;
    });
  }

  async #ask(
    asked: readonly Pending[],
    by: { tier: TierName; teaches: boolean; isTop: boolean },
    shareOfTime: number,
    send: (until: number, calls: Call[]) => Promise<Reply>,
  ): Promise<void> {
    if (asked.length === 0) return;
    const started = performance.now();
    const calls: Call[] = [];
    const reply = await this.#within(shareOfTime, (until) => send(until, calls)).catch(messageOf);
    const usd = totalUsd(calls);
    const spent = { usd: usd === null ? null : usd / asked.length, ms: since(started) };
    for (const [index, pending] of asked.entries()) {
      try {
        if (typeof reply === 'string') throw new Error(reply);
        const weights = reply.answers[index] ?? 'it gave no answer';
        if (typeof weights === 'string') throw new Error(weights);
        pending.answered(weights, { ...by, model: reply.model }, spent);
      } catch (error) {
        pending.failed(by.tier, messageOf(error), spent);
      }
    }
  }
}
