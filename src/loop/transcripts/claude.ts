import { list, type Row, record, text } from '../values.ts';
import { count, type Request, type ToolCall, Transcript, textOfContent } from './transcript.ts';

const EDITORS = /^(?:Edit|MultiEdit|Write|NotebookEdit)$/;

export class ClaudeTranscript extends Transcript {
  readonly #requests = new Map<string, Request>();
  readonly #calls = new Map<string, ToolCall>();
  readonly #threads = new Map<unknown, string>();

  add(row: Row): void {
    const thread = this.#threads.get(row.parentUuid ?? '') ?? text(row.uuid);
    if (row.uuid) this.#threads.set(row.uuid, thread);
    if (row.type === 'assistant') this.#addAnswer(row, thread);
    if (row.type === 'user') this.#addResults(row);
  }

  /** One answer is written as a line for each block. Each repeats the usage, of which the largest is the last word. */
  #addAnswer(row: Row, thread: string): void {
    const message = record(row.message);
    const usage = record(message.usage);
    const [cacheReadTokens, cacheWriteTokens] = [
      count(usage.cache_read_input_tokens),
      count(usage.cache_creation_input_tokens),
    ];
    const inputTokens = count(usage.input_tokens) + cacheReadTokens + cacheWriteTokens;
    const tokens = { inputTokens, outputTokens: count(usage.output_tokens), cacheReadTokens, cacheWriteTokens };
    const hourWriteTokens = count(record(usage.cache_creation).ephemeral_1h_input_tokens);
    const [id, attempt] = [text(message.id) || text(row.uuid) || `unnamed ${Math.random()}`, text(row.requestId)];
    let request = this.#requests.get(id + attempt);
    if (!request) {
      request = {
        id,
        attempt,
        thread,
        isSubAgent: row.isSidechain === true,
        model: text(message.model),
        tokens,
        hourWriteTokens,
        calls: [],
      };
      this.#requests.set(id + attempt, request);
      this.requests.push(request);
    }
    if (inputTokens + tokens.outputTokens > request.tokens.inputTokens + request.tokens.outputTokens)
      Object.assign(request, { tokens, hourWriteTokens });
    for (const block of list(message.content).filter(({ type }) => type === 'tool_use')) {
      const [name, input] = [text(block.name), record(block.input)];
      const edits = EDITORS.test(name) ? [text(input.file_path) || text(input.notebook_path)] : [];
      const call = {
        name,
        input,
        command: name === 'Bash' ? text(input.command) : undefined,
        edits,
        cwd: text(row.cwd),
        time: text(row.timestamp),
      };
      this.#calls.set(text(block.id), call);
      this.calls.push(call);
      request.calls.push(call);
    }
  }

  #addResults(row: Row): void {
    const results = list(record(row.message).content).filter(({ type }) => type === 'tool_result');
    if (results.length === 0 && !row.isMeta && !row.isSidechain && !row.isCompactSummary)
      this.callsBeforePrompt = this.calls.length;
    for (const { tool_use_id: id, content, is_error: failed } of results) {
      const call = this.#calls.get(text(id));
      if (!call) continue;
      // A long output is cut to a preview in the message.
      const { stdout, stderr, backgroundTaskId } = record(row.toolUseResult);
      const output = results.length === 1 && stdout ? `${text(stdout)}\n${text(stderr)}` : textOfContent(content);
      const isOpen = call.input.run_in_background || backgroundTaskId;
      call.result = {
        text: output,
        exitCode: failed ? Number(/^Exit code (\d+)/.exec(output)?.[1] ?? 1) : isOpen ? undefined : 0,
      };
    }
  }
}
