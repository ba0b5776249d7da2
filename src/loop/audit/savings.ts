import type { Request } from '../transcripts/transcript.ts';
import { sum } from '../values.ts';
import type { Bucket } from './buckets.ts';
import type { Rates } from './rates.ts';

export interface AuditedStep extends Omit<Request, 'calls'> {
  bucket: Bucket;
  usd: number | null;
}

export interface Saving {
  change: string;
  /** The steps that it would touch. */
  steps: number;
  /** Against the price that was really paid, cache included. Changes overlap, so these don't add up. */
  estimatedUsd: number;
}

/** A sub-agent starts with about this much of instructions, tools and brief. */
const FRESH_CONTEXT = 15_000;
const FULL_CONTEXT = 80_000;

/** Gives what each step, or run of steps, of one thread would save. */
type Estimate = (thread: AuditedStep[], rates: Rates) => { steps: number; usd: number }[];

/** The price of one token that is read from the cache, and of one that is not. */
function perToken(step: AuditedStep, rates: Rates): { read: number; write: number } {
  const { input = 0, cacheRead = input, cacheWrite = input } = rates.of(step) ?? {};
  return { read: cacheRead / 1e6, write: cacheWrite / 1e6 };
}

/** The new tokens of a step that is left out are still written by the next one. */
const avoidable = (step: AuditedStep, rates: Rates): number =>
  (step.usd ?? 0) - (step.tokens.inputTokens - step.tokens.cacheReadTokens) * perToken(step, rates).write;

const byCode: Estimate = (thread, rates) =>
  thread.filter(({ bucket }) => bucket === 'rule').map((step) => ({ steps: 1, usd: avoidable(step, rates) }));

/** Each run of choices becomes one step that sends a cheap sub-agent, which builds a cache of its own. */
const byCheapModel: Estimate = (thread, rates) => {
  const runs: AuditedStep[][] = [[]];
  for (const step of thread) {
    if (step.bucket === 'choice') runs.at(-1)?.push(step);
    else runs.push([]);
  }
  return runs.map((run) => {
    let context = 0;
    const cheap = run.map(({ model, tokens }, at) => {
      const added = at === 0 ? FRESH_CONTEXT : Math.max(0, tokens.inputTokens - (run[at - 1]?.tokens.inputTokens ?? 0));
      context += added;
      const own = { ...tokens, inputTokens: context, cacheReadTokens: context - added, cacheWriteTokens: added };
      return rates.usd({ model: model.includes('claude') ? 'claude-haiku-4-5' : 'gpt-5-mini', tokens: own }) ?? 0;
    });
    return { steps: run.length, usd: sum(run.slice(1).map((step) => avoidable(step, rates))) - sum(cheap) };
  });
};

/** Halves the context whenever it is full, and pays for writing the rest to the cache again. */
const byCompacting: Estimate = (thread, rates) => {
  const saving = { steps: 0, usd: 0 };
  let dropped = 0;
  for (const [at, step] of thread.entries()) {
    const [context, { read, write }] = [step.tokens.inputTokens, perToken(step, rates)];
    if (context < (thread[at - 1]?.tokens.inputTokens ?? 0)) dropped = 0;
    if (context - dropped > FULL_CONTEXT) {
      dropped += (context - dropped) / 2;
      saving.usd -= (context - dropped) * (write - read);
    }
    saving.usd += dropped * read;
    if (dropped > 0) saving.steps++;
  }
  return [saving];
};

const byKeepingTheCache: Estimate = (thread, rates) =>
  thread.flatMap((step, at) => {
    const [before, { inputTokens, cacheReadTokens }] = [thread[at - 1]?.tokens.inputTokens ?? 0, step.tokens];
    const { read, write } = perToken(step, rates);
    return inputTokens >= before && cacheReadTokens < before / 2
      ? [{ steps: 1, usd: (before - cacheReadTokens) * (write - read) }]
      : [];
  });

const CHANGES: [string, Estimate][] = [
  ['Leave searching and reading to a cheap sub-agent', byCheapModel],
  ['Run tests, builds and bookkeeping from a script or a hook', byCode],
  [`Drop old tool outputs when the context passes ${FULL_CONTEXT / 1000}k tokens`, byCompacting],
  ['Keep the prompt cache: no long pause, and no switch of model, within a session', byKeepingTheCache],
];

/** The changes that would save most, best first. */
export function savingsIn(steps: AuditedStep[], rates: Rates): Saving[] {
  const threads = new Map<string, AuditedStep[]>();
  for (const step of steps.filter(({ usd }) => usd !== null)) {
    if (!threads.has(step.thread)) threads.set(step.thread, []);
    threads.get(step.thread)?.push(step);
  }
  return CHANGES.map(([change, estimate]) => {
    const gains = [...threads.values()].flatMap((thread) => estimate(thread, rates)).filter(({ usd }) => usd > 0);
    return { change, steps: sum(gains.map((gain) => gain.steps)), estimatedUsd: sum(gains.map(({ usd }) => usd)) };
  })
    .filter(({ estimatedUsd }) => estimatedUsd > 0)
    .sort((a, b) => b.estimatedUsd - a.estimatedUsd);
}
