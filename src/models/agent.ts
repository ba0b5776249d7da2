import type { ModelMessage, ToolResultPart } from 'ai';
import { z } from 'zod';
import { ModelFailure } from './failure.ts';
import type { Allowance, Model } from './model.ts';
import { estimateTokens } from './prices.ts';
import type { ChatClient } from './providers.ts';

const RESULT_CHARS = 8000;
const CALLS_PER_TURN = 4;
const CACHED = { anthropic: { cacheControl: { type: 'ephemeral' } } };

export interface AgentTool<Input = unknown> {
  description: string;
  input: z.ZodType<Input>;
  run(input: Input): Promise<string>;
}

export const agentTool = <Input>(tool: AgentTool<Input>): AgentTool => tool;

export interface AgentTask extends Allowance {
  instructions: string;
  prompt: string;
  tools: Record<string, AgentTool>;
  maxTurns: number;
  /** For each turn. */
  outputTokens: number;
  /** Whether a tool has ended the work. */
  isDone?: () => boolean;
  /** Gives the messages to send in place of those so far. */
  prepare?: (messages: ModelMessage[]) => Promise<ModelMessage[]>;
  onTool?: (name: string, input: unknown, result: string) => void;
}

export const capped = (text: string, chars: number): string =>
  text.length > chars ? `${text.slice(0, chars).toWellFormed()}\n[cut here: ask for less]` : text;

/** Every turn pays for the schemas again, so bounds that no sensible call meets are left out. They are still enforced. */
function briefSchema(input: z.ZodType): object {
  const isNoise = (name: string, value: unknown): boolean =>
    ['$schema', 'minimum', 'minLength', 'minItems'].includes(name) || (name === 'maximum' && Number(value) > 1e6);
  return JSON.parse(
    JSON.stringify(z.toJSONSchema(input, { io: 'input' }), (name, value) => (isNoise(name, value) ? undefined : value)),
  );
}

/** A mistake in a call goes back to the model as its result, in words that it can act on. */
async function resultOf(tool: AgentTool | undefined, input: unknown): Promise<string> {
  const parsed = tool?.input.safeParse(input);
  if (!tool || !parsed) return 'Error: there is no such tool.';
  if (!parsed.success) return `Error: ${z.prettifyError(parsed.error)}`;
  return capped(await tool.run(parsed.data), RESULT_CHARS);
}

/** Lets a model use tools until it answers in words, or a tool ends its work. Each turn is billed and held to the budget on its own. */
export async function runAgent(model: Model<ChatClient>, task: AgentTask): Promise<string> {
  const { instructions, prompt, tools, maxTurns, outputTokens, isDone, prepare, onTool, ...allowance } = task;
  const { generateText, jsonSchema, tool } = await import('ai');
  const offered = Object.fromEntries(
    Object.entries(tools).map(([name, { description, input }]) => [
      name,
      tool({ description, inputSchema: jsonSchema(briefSchema(input)) }),
    ]),
  );
  const messages: ModelMessage[] = [{ role: 'user', content: prompt }];
  let wasReminded = false;
  for (let turn = 1; turn <= maxTurns; turn++) {
    const sent = (await prepare?.(messages)) ?? messages;
    const { text, toolCalls, finishReason, finalStep } = await model.call({
      ...allowance,
      most: {
        inputTokens: estimateTokens(instructions + JSON.stringify(sent)) + 200 * Object.keys(tools).length,
        outputTokens,
      },
      send: (client, abortSignal) =>
        generateText({
          model: client,
          instructions: { role: 'system', content: instructions, providerOptions: CACHED },
          messages: sent,
          tools: offered,
          ...model.leastThinking,
          providerOptions: CACHED,
          maxOutputTokens: outputTokens,
          maxRetries: 0,
          abortSignal,
        }),
    });
    const said = finalStep.response.messages.filter(({ role }) => role === 'assistant');
    if (toolCalls.length === 0 && finishReason === 'stop') {
      if (!isDone || wasReminded) return text;
      wasReminded = true;
      messages.push(...said, {
        role: 'user',
        content: 'Words alone are not read. End by calling the tool that is for it.',
      });
      continue;
    }
    if (toolCalls.length === 0) throw new ModelFailure('unusable', `it stopped early: ${finishReason}`);
    const results: ToolResultPart[] = [];
    for (const [index, { toolCallId, toolName, input }] of toolCalls.entries()) {
      if (performance.now() >= allowance.until) throw new ModelFailure('slow', 'no time was left');
      const result =
        index < CALLS_PER_TURN
          ? await resultOf(Object.hasOwn(tools, toolName) ? tools[toolName] : undefined, input)
          : `Error: at most ${CALLS_PER_TURN} calls at once.`;
      onTool?.(toolName, input, result);
      if (isDone?.()) return text;
      const value = turn === maxTurns - 1 ? `${result}\n[Your next turn is your last: answer now.]` : result;
      results.push({ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } });
    }
    messages.push(...said, {
      role: 'tool',
      content: results,
    });
  }
  throw new ModelFailure('unusable', `it gave no answer in ${maxTurns} turns`);
}
