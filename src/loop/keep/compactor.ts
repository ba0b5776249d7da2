import type { ModelMessage, Tool, ToolResultPart } from 'ai';
import { z } from 'zod';
import { estimateTokens } from '../../models/prices.ts';
import type { Sifting, ToolOutput } from './sift.ts';

const DEFAULT_MAX_TOKENS = 40_000;
/** A shorter output costs hardly more than its stub. */
const MIN_CHARS = 400;

export interface CompactorOptions {
  task: string;
  /** When tool outputs pass this many tokens, they are cut to a third of it. */
  maxTokens?: number | undefined;
}

function textOf({ output }: ToolResultPart): string | undefined {
  if (output.type === 'text' || output.type === 'error-text') return output.value;
  // MCP tools answer in this form.
  if (output.type === 'content') {
    const texts = output.value.flatMap((block) => (block.type === 'text' ? [block.text] : []));
    return texts.length === output.value.length ? texts.join('\n') : undefined;
  }
  return output.type === 'json' || output.type === 'error-json' ? JSON.stringify(output.value) : undefined;
}

/** Some providers number their calls anew in each answer, so a repeated id is told apart by its count. */
function idsIn(messages: readonly ModelMessage[]): Map<ToolResultPart, string> {
  const counts = new Map<string, number>();
  return new Map(
    messages.flatMap(resultsIn).map((part) => {
      const count = (counts.get(part.toolCallId) ?? 0) + 1;
      counts.set(part.toolCallId, count);
      return [part, count > 1 ? `${part.toolCallId}#${count}` : part.toolCallId];
    }),
  );
}

function outputsIn(messages: readonly ModelMessage[], ids: Map<ToolResultPart, string>): ToolOutput[] {
  const inputs = new Map<string, unknown>();
  return messages
    .flatMap(({ content }) => (typeof content === 'string' ? [] : [...content]))
    .flatMap((part) => {
      if (part.type === 'tool-call') inputs.set(part.toolCallId, part.input);
      if (part.type !== 'tool-result') return [];
      const [id, output] = [ids.get(part), textOf(part)];
      const input = JSON.stringify(inputs.get(part.toolCallId) ?? '').replace(/\\[nt]/g, ' ');
      return id === undefined || output === undefined ? [] : [{ id, call: `${part.toolName} ${input}`, output }];
    });
}

const resultsIn = (message: ModelMessage): ToolResultPart[] =>
  message.role === 'tool' ? message.content.filter((part) => part.type === 'tool-result') : [];

const tokensOf = (outputs: ToolOutput[]): number =>
  outputs.reduce((sum, { output }) => sum + estimateTokens(output), 0);

/**
 * Keep or drop, as a step of an AI SDK agent. What is dropped stays dropped and nothing changes between compactions,
 * so the prompt cache breaks only when one happens.
 */
export class Compactor {
  compactions = 0;
  readonly #dropped = new Map<string, string>();
  readonly #options: CompactorOptions;
  readonly #keep: (sifting: Sifting) => Promise<Set<string>>;

  constructor(options: CompactorOptions, keep: (sifting: Sifting) => Promise<Set<string>>) {
    this.#options = options;
    this.#keep = keep;
  }

  /** Add these to the agent's own. */
  readonly tools: { recall_output: Tool<{ id: string }, string> } = {
    recall_output: {
      description: 'Gives back a tool output that was dropped to save room.',
      inputSchema: z.object({ id: z.string() }),
      execute: ({ id }: { id: string }) => this.recall(id) ?? `No output "${id}" was dropped.`,
    },
  };

  readonly prepareStep = async ({ messages }: { messages: ModelMessage[] }): Promise<{ messages: ModelMessage[] }> => {
    const ids = idsIn(messages);
    await this.#dropIfFull(messages, ids);
    const stubbed = (message: ModelMessage): ModelMessage =>
      message.role === 'tool'
        ? {
            ...message,
            content: message.content.map((part) =>
              part.type === 'tool-result' ? this.#stubbed(part, ids.get(part) ?? '') : part,
            ),
          }
        : message;
    return { messages: messages.map(stubbed) };
  };

  recall(id: string): string | undefined {
    return this.#dropped.get(id);
  }

  async #dropIfFull(messages: ModelMessage[], ids: Map<ToolResultPart, string>): Promise<void> {
    const { task, maxTokens = DEFAULT_MAX_TOKENS } = this.#options;
    const outputs = outputsIn(messages, ids).filter(
      ({ id, output }) => !this.#dropped.has(id) && output.length >= MIN_CHARS,
    );
    const unread = new Set(
      messages
        .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
        .flatMap(resultsIn)
        .map((part) => ids.get(part)),
    );
    if (tokensOf(outputs) <= maxTokens) return;
    const kept = await this.#keep({ task, outputs, budget: maxTokens / 3 });
    const dropped = outputs.filter(({ id }) => !kept.has(id) && !unread.has(id));
    // A small gain is not worth the cache.
    if (tokensOf(dropped) < maxTokens / 3) return;
    for (const { id, output } of dropped) this.#dropped.set(id, output);
    this.compactions++;
  }

  #stubbed(part: ToolResultPart, id: string): ToolResultPart {
    const lines = this.#dropped.get(id)?.split('\n').length;
    if (lines === undefined) return part;
    const value = `[Dropped ${lines} lines. recall_output with id "${id}" gives them back.]`;
    return { ...part, output: { type: part.output.type.startsWith('error') ? 'error-text' : 'text', value } };
  }
}
