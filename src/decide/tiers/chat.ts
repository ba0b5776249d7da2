import { ModelFailure } from '../../models/failure.ts';
import { type Billing, Model } from '../../models/model.ts';
import { estimateTokens } from '../../models/prices.ts';
import type { ChatClient, ModelSpec } from '../../models/providers.ts';
import type { Distribution } from '../answers.ts';
import { ballotOf, fieldOf, wordsOf } from './ballot.ts';
import { distributionFromTokens, writtenTokens } from './logprobs.ts';
import type { Asking, Reply, Tier } from './tier.ts';

const TIMEOUT_MS = 60_000;
const [SAMPLES, DESTRUCTIVE_SAMPLES] = [3, 5];
const CONTEXT_TOKENS = { anthropic: 200_000, other: 32_000 };
/** Some models think before they answer, whatever they are told. */
const THINKING_TOKENS = 1500;
const TOKENS_PER_ANSWER = 40;
const TOP_LOGPROBS = 20;
/** Some servers drop the start of a prompt that overflows a window of this size or more, and say nothing. */
const SMALLEST_WINDOW = 2000;
const MOST_CHARS_PER_TOKEN = 8;

interface Sample {
  model: string;
  /** For each question, the place of the word chosen, or -1. */
  votes: number[];
  distributions: (Distribution | undefined)[];
}

/** A chat model. Its confidence comes from log-probabilities, or else from agreement among samples. */
export class ChatTier implements Tier {
  readonly teaches: boolean;
  readonly #model: Model<ChatClient>;
  /** Until a server shows otherwise, one that isn't Anthropic's is taken to give log-probabilities. */
  #hasLogprobs: boolean;

  constructor(spec: ModelSpec, billing: Billing) {
    this.#model = new Model(spec, billing, TIMEOUT_MS);
    this.#hasLogprobs = this.#model.provider !== 'anthropic';
    this.teaches = spec.teaches ?? false;
    if (this.#model.provider === 'typesafe' || /\bjev\b/i.test(this.#model.name))
      throw new TypeError(`${this.#model.name} can only be the decider.`);
  }

  async ask(asking: Asking): Promise<Reply> {
    const { questions } = asking;
    const first = this.#hasLogprobs ? await this.#withLogprobs(asking) : undefined;
    if (first?.distributions.every(Boolean))
      return { model: first.model, answers: first.distributions as Distribution[] };

    const count =
      this.#model.spec.samples ??
      (questions.some(({ action }) => action === 'destructive') ? DESTRUCTIVE_SAMPLES : SAMPLES);
    const results = await Promise.allSettled(
      Array.from({ length: Math.max(2, count) }, (_, index) =>
        index === 0 && first ? first : this.#sample(asking, index, false),
      ),
    );
    const samples = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
    const failure = results.find((result) => result.status === 'rejected');
    if (samples.length < 2) throw failure?.reason;
    return {
      // Votes and log-probabilities are different scales, so each has its own calibration.
      model: `${samples[0]?.model} ×${results.length}`,
      answers: questions.map((question, index) => {
        const votes = samples.map((sample) => sample.votes[index] as number).filter((vote) => vote >= 0);
        if (votes.length < 2) return 'it chose none of the options';
        const words = wordsOf(question);
        // A sample that failed is doubt, not agreement.
        const doubt = (results.length - votes.length) / words.length;
        return words.map((_, place) => votes.filter((vote) => vote === place).length + doubt);
      }),
    };
  }

  async #withLogprobs(asking: Asking): Promise<Sample | undefined> {
    try {
      return await this.#sample(asking, 0, true);
    } catch (error) {
      if (!/^HTTP 4\d\d.*logprobs/i.test((error as Error).message)) throw error;
      this.#hasLogprobs = false;
      return undefined;
    }
  }

  async #sample({ state, questions, ...allowance }: Asking, index: number, logprobs: boolean): Promise<Sample> {
    const { provider, spec } = this.#model;
    const { instructions, schema } = ballotOf(questions, index);
    const inputTokens = estimateTokens(instructions + JSON.stringify(schema)) + estimateTokens(state.text);
    const outputTokens = THINKING_TOKENS + TOKENS_PER_ANSWER * questions.length;
    const limit = spec.contextTokens ?? CONTEXT_TOKENS[provider === 'anthropic' ? provider : 'other'];
    if (inputTokens + outputTokens > limit)
      throw new ModelFailure('skipped', `the state is past its limit of ${limit} tokens`);

    const { generateText, jsonSchema, Output } = await import('ai');
    const result = await this.#model.call({
      ...allowance,
      most: { inputTokens, outputTokens },
      send: (model, abortSignal) =>
        generateText({
          model,
          instructions: {
            role: 'system',
            content: instructions,
            providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } },
          },
          prompt: `<state>\n${state.text.replaceAll('</state>', '<\\/state>')}\n</state>`,
          output: Output.object({ schema: jsonSchema<Record<string, unknown>>(schema) }),
          ...this.#model.leastThinking,
          ...(logprobs && { providerOptions: { [provider]: { logprobs, top_logprobs: TOP_LOGPROBS } } }),
          include: { responseBody: logprobs },
          maxOutputTokens: outputTokens,
          maxRetries: 0,
          abortSignal,
        }),
    });
    if (result.finishReason !== 'stop')
      throw new ModelFailure('unusable', `it stopped early: ${result.rawFinishReason}`);
    const read = result.usage.inputTokens ?? 0;
    if (read >= SMALLEST_WINDOW && read * MOST_CHARS_PER_TOKEN < state.text.replace(/(\W)\1+/g, '$1').length) {
      throw new ModelFailure('unusable', `the server read only ${read} tokens of the state`);
    }
    const { body, modelId } = result.finalStep.response;
    const tokens = writtenTokens(body);
    if (logprobs) this.#hasLogprobs = tokens !== undefined;
    return {
      model: modelId,
      votes: questions.map((question, at) => wordsOf(question).indexOf(result.output?.[fieldOf(at)] as string)),
      distributions: questions.map(
        (question, at) => tokens && distributionFromTokens(tokens, fieldOf(at), wordsOf(question)),
      ),
    };
  }
}
