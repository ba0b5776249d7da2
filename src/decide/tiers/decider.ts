import type { Experimental_DecisionQuestion as WireQuestion } from 'ai';
import { ModelFailure } from '../../models/failure.ts';
import { type Billing, Model } from '../../models/model.ts';
import { estimateTokens } from '../../models/prices.ts';
import { type DeciderClient, type ModelSpec, nameOf } from '../../models/providers.ts';
import { type Distribution, descriptionOf, labelsOf } from '../answers.ts';
import { MAX_OPTIONS, OTHER, type Question } from '../question.ts';
import type { Asking, Reply, Tier } from './tier.ts';

const TIMEOUT_MS = 10_000;
/** For the state and any one question. A whole request may hold twice as many. */
const CONTEXT_TOKENS = 32_000;

interface WireAnswer {
  probability?: number;
  probabilities?: Record<string, number>;
}

/** JavaScript moves keys like "404" to the front of an object, which would undo their order. */
const wireName = (label: string): string => (/^\d+$/.test(label) ? `option ${label}` : label);

/** The decider favours the first option. So a choice is asked forwards and backwards, and the answers are averaged. */
function wireQuestions(question: Question, id: string): [string, WireQuestion][] {
  const { type, instructions } = question;
  if (type === 'noul')
    return [[id, { type: 'boolean', instructions, ...(question.criteria && { criteria: question.criteria }) }]];
  if (type === 'score') return [[id, { type, instructions, criteria: [...question.criteria] }]];
  const options = [...new Set([...Object.keys(question.criteria), OTHER])];
  const inOrder = (labels: string[]): WireQuestion => ({
    type,
    instructions,
    criteria: Object.fromEntries(labels.map((label) => [wireName(label), descriptionOf(question, label)])),
  });
  return [
    [id, inOrder(options)],
    [`${id}_reversed`, inOrder(options.toReversed())],
  ];
}

function distributionOf(question: Question, answers: WireAnswer[]): Distribution {
  const yes = answers[0]?.probability ?? Number.NaN;
  if (question.type === 'noul') return [1 - yes, yes];
  const names = labelsOf(question).map((label) => (question.type === 'choice' ? wireName(label) : label));
  return names.map((name) => answers.reduce((sum, answer) => sum + (answer.probabilities?.[name] ?? Number.NaN), 0));
}

export function refuseUnfitDecider(spec: ModelSpec): void {
  const { name } = nameOf(spec);
  if (/^jev-(?:latest|preview)$/.test(name))
    throw new TypeError(`Pin the decider to a version, such as jev-1.14.0, not ${name}.`);
  if (spec.teaches) throw new TypeError("The decider's answers may not teach the local tier.");
}

/** Jev, or any server with its API. Its terms forbid training on its answers, so it never teaches. */
export function deciderTier(spec: ModelSpec, billing: Billing): Tier {
  const model = new Model<DeciderClient>(spec, billing, TIMEOUT_MS);
  refuseUnfitDecider(spec);
  const limit = spec.contextTokens ?? CONTEXT_TOKENS;

  async function ask({ state, questions, ...allowance }: Asking): Promise<Reply> {
    const wired = questions.map((question, index) =>
      labelsOf(question).length > MAX_OPTIONS ? [] : wireQuestions(question, `q${index + 1}`),
    );
    const tooMany = `it takes at most ${MAX_OPTIONS} options, counting "other"`;
    const sizes = wired.flat().map((question) => estimateTokens(JSON.stringify(question)));
    if (sizes.length === 0) throw new ModelFailure('skipped', tooMany);
    const stateTokens = estimateTokens(state.text);
    const inputTokens = sizes.reduce((sum, size) => sum + size, stateTokens);
    if (stateTokens + Math.max(...sizes) > limit || inputTokens > 2 * limit) {
      throw new ModelFailure('skipped', `the state is past its limit of ${limit} tokens`);
    }
    const { experimental_decide } = await import('ai');
    const { answers, response } = await model.call({
      ...allowance,
      most: { inputTokens, outputTokens: inputTokens },
      send: (client, abortSignal) =>
        experimental_decide({
          model: client,
          state: typeof state.value === 'object' ? [{ type: 'json', value: state.value as never }] : state.text,
          questions: Object.fromEntries(wired.flat()),
          maxRetries: 0,
          abortSignal,
        }),
    });
    return {
      model: response.modelId,
      answers: questions.map((question, index) => {
        const given = (wired[index] ?? []).map(([id]) => answers[id] as WireAnswer);
        return given.length > 0 ? distributionOf(question, given) : tooMany;
      }),
    };
  }
  return { ask };
}
