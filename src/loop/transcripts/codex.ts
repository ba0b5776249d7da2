import { shellLine } from '../shell/words.ts';
import { type Row, record, text } from '../values.ts';
import { count, type ToolCall, Transcript, textOfContent } from './transcript.ts';

const SHELLS = /^(?:shell|shell_command|exec_command|local_shell|container\.exec)$/;
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

function parsed(json: unknown): Row {
  try {
    return record(typeof json === 'string' ? JSON.parse(json) : json);
  } catch {
    return { input: json };
  }
}

function commandOf({ command, cmd }: Row): string {
  if (!Array.isArray(command)) return text(command) || text(cmd);
  return /^-l?c$/.test(command[1]) ? text(command[2]) : shellLine(command.map(String));
}

export class CodexTranscript extends Transcript {
  readonly #calls = new Map<string, ToolCall>();
  /** Calls whose command was still running when they returned, by its session. */
  readonly #running = new Map<string, ToolCall>();
  #unbilled: ToolCall[] = [];
  #total: Row = {};
  #model = '';
  #cwd = '';
  #isSubAgent = false;

  add(row: Row): void {
    const payload = record(row.payload);
    if (row.type === 'session_meta' && !this.lineage) {
      this.lineage = { id: text(payload.id), parent: text(payload.forked_from_id) || text(payload.parent_thread_id) };
      this.#isSubAgent = 'subagent' in record(payload.source);
    }
    if (row.type === 'session_meta' || row.type === 'turn_context') {
      this.#model = text(payload.model) || this.#model;
      this.#cwd = text(payload.cwd) || this.#cwd;
    }
    const kind = text(payload.type);
    if (kind === 'user_message') this.callsBeforePrompt = this.calls.length;
    else if (kind === 'token_count') this.#addUsage(record(payload.info));
    else if (row.type !== 'response_item') return;
    else if (kind.endsWith('_call')) this.#addCall(payload, text(row.timestamp));
    else if (kind.endsWith('_call_output')) this.#addResult(payload);
  }

  #addCall(payload: Row, time: string): void {
    const name = text(payload.name) || text(payload.type).replace(/_call$/, '');
    const input = parsed(payload.arguments ?? payload.input ?? payload.action);
    const command = SHELLS.test(name) ? commandOf(input) : undefined;
    const patch = name === 'apply_patch' ? text(input.input) : command?.includes('apply_patch') ? command : '';
    const edits = Array.from(patch.matchAll(PATCHED), ([, path = '']) => path.trim());
    const call = { name, input, command, edits, cwd: text(input.workdir) || this.#cwd, time };
    this.#calls.set(text(payload.call_id), call);
    this.calls.push(call);
    this.#unbilled.push(call);
  }

  #addResult(payload: Row): void {
    const own = this.#calls.get(text(payload.call_id));
    const call = this.#running.get(String(own?.input.session_id)) ?? own;
    if (!call) return;
    const wrapped = parsed(payload.output);
    const output = text(wrapped.output) || textOfContent(payload.output) || text(wrapped.content);
    const [head = ''] = output.split(/^Output:$/m, 1);
    const code =
      record(wrapped.metadata).exit_code ?? /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(head)?.[1];
    const session = /^Process running with session ID (\d+)/m.exec(head)?.[1];
    if (session) this.#running.set(session, call);
    call.result = {
      text: (call.result ? `${call.result.text}\n` : '') + output,
      exitCode: code === undefined ? undefined : Number(code),
    };
  }

  /** Totals are cumulative, and are sent again unchanged. */
  #addUsage(info: Row): void {
    const total = record(info.total_token_usage);
    const idOf = (usage: Row): string =>
      [usage.input_tokens, usage.cached_input_tokens, usage.output_tokens].map(count).join();
    if (!info.total_token_usage || idOf(total) === idOf(this.#total)) return;
    const spent = (name: string): number =>
      info.last_token_usage
        ? count(record(info.last_token_usage)[name])
        : Math.max(0, count(total[name]) - count(this.#total[name]));
    const [inputTokens, outputTokens] = [spent('input_tokens'), spent('output_tokens')];
    const cacheReadTokens = Math.min(inputTokens, spent('cached_input_tokens'));
    const cacheWriteTokens = Math.min(inputTokens - cacheReadTokens, spent('cache_write_input_tokens'));
    this.requests.push({
      id: idOf(total),
      attempt: '',
      thread: this.lineage?.id ?? '',
      isSubAgent: this.#isSubAgent,
      model: this.#model,
      tokens: { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens },
      hourWriteTokens: 0,
      calls: this.#unbilled,
    });
    this.#unbilled = [];
    this.#total = total;
  }
}
