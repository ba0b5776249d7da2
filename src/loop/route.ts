import type { Cascade } from '../decide/cascade.ts';
import type { Limits } from '../decide/climb.ts';
import type { Decision } from '../decide/log/entries.ts';
import { choice } from '../decide/question.ts';
import type { TierName } from '../decide/tiers/tier.ts';
import { redactText } from '../logs/read/redact.ts';
import type { Call } from '../models/model.ts';
import { type Price, priceOf, usdOf } from '../models/prices.ts';
import { abridged } from './judged.ts';

const WRITERS = ['cheap', 'mid', 'frontier'] as const;
const KINDS = ['read', 'mechanical', 'edit', 'debug', 'design'] as const;
export type Writer = (typeof WRITERS)[number];

export interface Step {
  /** What is to be done now. */
  task: string;
  kind?: (typeof KINDS)[number] | undefined;
  /** How many files it will change. */
  files?: number | undefined;
  /** The tiers that have already failed at it, once for each try. */
  failed?: readonly Writer[] | undefined;
  irreversible?: boolean | undefined;
  /** The conversation so far, and the tier whose prompt cache holds it. Leave it out for a fresh one. */
  context?: { tier: Writer; tokens: number } | undefined;
  /** The requests that the step should take. */
  turns?: number | undefined;
}

export interface Route {
  tier: Writer | 'ask';
  why: string;
  settledBy: TierName;
  /** What moving the context to another tier's cache would add, whether or not it is moved. */
  switchUsd: number;
  decision: Decision;
}

export type WriterPrices = Record<Writer, Price>;

export const PRESET_PRICES = {
  cheap: priceOf('claude-haiku-5-5'),
  mid: priceOf('claude-sonnet-5-6'),
  frontier: priceOf('claude-opus-5-6'),
} as WriterPrices;

const USUAL_TURNS = 3;
const OUTPUT_PER_TURN = 500;
const FRONTIER_TRIES = 2;
const TASK_CHARS = 2000;
const LOOKS = /^\W*(?:find|search|locate|list|grep|read|look (?:up|for)|summari[sz]e|count|show|where|which files?)\b/i;
const CHANGES_OR_REASONS =
  /\b(?:fix|implement|add|write|edit|change|update|create|remove|delete|rename|refactor|migrate|debug|design|review|audit|analy[sz]e|diagnose|why|cause|bugs?|vulnerab\w+|race)\b/i;
/** A second order, after "and", "then" or the end of a sentence. Verbs are too many to list, so those that only report are. */
const GOES_ON =
  /(?:\b(?:and|then)|[.;:,](?=\s)|\n)\s{0,40}(?:[-*\d.)]+ )?(?!(?:find|search|locate|list|grep|read|look|summari[sz]e|count|show|return|report|give|tell|include|note|quote|name|check|in|for|of|from|with|on|at|to|under|is|are|if|where|what|how|whether|when|and|then|or|also|please|all)\b)(?:\w+ (?:it|them|the|an?|each|every|all|any|those|these|its|their|this|that)\b)/i;

type Shape = Pick<Step, 'task' | 'kind' | 'files'>;

/** The least tier that the shape of a step calls for, where that is plain. */
function tierByShape({ task, kind, files = 1 }: Shape): Writer | undefined {
  if (kind === 'read' || kind === 'mechanical') return 'cheap';
  if (kind === 'debug' || kind === 'design' || files > 3) return 'frontier';
  if (kind === 'edit') return 'mid';
  return LOOKS.test(task) && !CHANGES_OR_REASONS.test(task) && !GOES_ON.test(task) ? 'cheap' : undefined;
}

const TIER = choice(
  "What is the least that can do this step of a coding agent's work well?",
  {
    cheap: 'A small model: searching, reading, summarising, or an edit that needs no thought',
    mid: 'A mid-sized model: a well-specified change in a few files',
    frontier: 'The strongest model: an unknown cause, a design, or a wide change',
    ask: 'Only the person can say what is wanted',
  },
  { name: 'route', rule: (shape: Shape) => tierByShape(shape) },
);

const above = (tier: Writer): Writer => WRITERS[WRITERS.indexOf(tier) + 1] ?? 'frontier';
const highest = (tiers: readonly Writer[]): Writer => WRITERS.findLast((tier) => tiers.includes(tier)) ?? 'cheap';

function usdOfStep(price: Price, { context, turns = USUAL_TURNS }: Step, isCached: boolean): number {
  const inputTokens = context?.tokens ?? 0;
  const turn = (cacheReadTokens: number): number =>
    usdOf(
      { inputTokens, outputTokens: OUTPUT_PER_TURN, cacheReadTokens, cacheWriteTokens: inputTokens - cacheReadTokens },
      price,
    );
  return turn(isCached ? inputTokens : 0) + (turns - 1) * turn(inputTokens);
}

/** A misspelt tier in `failed` would send the step back to a tier that has failed at it. */
function checkStep({ task, kind, failed = [], context }: Step): void {
  if (typeof task !== 'string') throw new TypeError('task: must be text');
  if (kind !== undefined && !KINDS.includes(kind))
    throw new TypeError(`kind: "${kind}" is not one of ${KINDS.join(', ')}`);
  for (const tier of [...failed, ...(context ? [context.tier] : [])])
    if (!WRITERS.includes(tier)) throw new TypeError(`the tier "${tier}" is not one of ${WRITERS.join(', ')}`);
}

export async function routeStep(cascade: Cascade, step: Step, prices: WriterPrices, limits: Limits): Promise<Route> {
  checkStep(step);
  const { kind, files, failed = [], context } = step;
  const shape: Shape = { task: abridged(redactText(step.task), TASK_CHARS), kind, files };
  const decision = await cascade.decide(shape, TIER, { role: 'route', unattended: true, ...limits });
  const { answer } = decision;
  const ask = (why: string, settledBy: TierName = 'rule'): Route => ({
    tier: 'ask',
    why,
    settledBy,
    switchUsd: 0,
    decision,
  });
  if (step.irreversible) return ask('The step is irreversible.');
  if (failed.filter((tier) => tier === 'frontier').length >= FRONTIER_TRIES)
    return ask('The frontier tier has failed at it twice.');
  if (answer === 'ask') return ask('Only a person can say what is wanted.', decision.settledBy);
  const isSettled = answer !== null && answer !== 'other';
  const least = isSettled ? answer : 'frontier';
  const tier = highest([least, ...failed.map(above)]);
  const moved = usdOfStep(prices[tier], step, false);
  const switchUsd = context && context.tier !== tier ? moved - usdOfStep(prices[tier], step, true) : 0;
  const route: Route = {
    tier,
    why: 'The shape of the step calls for it.',
    settledBy: decision.settledBy,
    switchUsd,
    decision,
  };
  if (
    context &&
    switchUsd > 0 &&
    highest([context.tier, tier]) === context.tier &&
    usdOfStep(prices[context.tier], step, true) <= moved
  )
    return {
      ...route,
      tier: context.tier,
      why: `The ${tier} tier would do, but losing the prompt cache costs more than it saves.`,
      settledBy: 'rule',
    };
  if (tier !== least) return { ...route, why: 'A lower tier has failed at it.', settledBy: 'rule' };
  return isSettled ? route : { ...route, why: 'Nothing could say that less would do.', settledBy: 'rule' };
}

/** Bills a step's calls. What a lower tier spent on a step that it failed is `rework`: the price of wrong routing. */
export async function settleRoute(
  cascade: Cascade,
  { tier, decision }: Route,
  worked: boolean,
  calls: readonly Call[],
): Promise<void> {
  if (tier === 'ask') return;
  for (const call of calls) cascade.log.bill(call, worked || tier === 'frontier' ? 'write' : 'rework', tier);
  // Success on a higher tier than was chosen says nothing of the choice.
  if (!worked) await cascade.outcome(decision, above(tier));
  else if (decision.answer === tier) await cascade.outcome(decision, tier);
}
