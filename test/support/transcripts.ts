/** Transcripts in the shapes that the agents document. No real client wrote them. */
export const toLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

const USAGE = {
  input_tokens: 10,
  cache_creation_input_tokens: 1000,
  cache_read_input_tokens: 20_000,
  output_tokens: 100,
};

/** A step is a prompt as text, or `{tool, input, output, failed, usage, model}`. */
export function claudeRows(steps, { name = 's', ...more } = {}) {
  const rows = steps.flatMap((step, at) => {
    if (typeof step === 'string') return [{ type: 'user', message: { role: 'user', content: step } }];
    const { tool, input = {}, output = 'ok', failed = false, usage, model = 'claude-sonnet-4-20250514' } = step;
    const id = `${name}${at}`;
    const content = [tool ? { type: 'tool_use', id, name: tool, input } : { type: 'text', text: 'All tests pass.' }];
    const answer = {
      type: 'assistant',
      requestId: `req_${id}`,
      message: { id: `msg_${id}`, model, content, usage: { ...USAGE, ...usage } },
    };
    const result = {
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: id, content: output, is_error: failed }] },
    };
    return tool ? [answer, result] : [answer];
  });
  return rows.map((row, at) => ({
    ...row,
    uuid: `${name}-${at}`,
    parentUuid: at ? `${name}-${at - 1}` : null,
    timestamp: new Date(at * 1000).toISOString(),
    ...more,
  }));
}

/** A step is `{cmd, output, code}` or `{patch}`. Each uses 1,000 input tokens, 600 of them cached, and 50 of output. */
export function codexRows(steps, meta = { id: 'a' }) {
  const usage = (times) => ({
    input_tokens: 1000 * times,
    cached_input_tokens: 600 * times,
    output_tokens: 50 * times,
  });
  const rows = steps.flatMap(({ cmd, patch, output = '', code = 0 }, at) => {
    const call = patch
      ? {
          type: 'custom_tool_call',
          name: 'apply_patch',
          input: `*** Begin Patch\n*** Update File: ${patch}\n*** End Patch`,
        }
      : { type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd }) };
    const counted = [
      'event_msg',
      { type: 'token_count', info: { total_token_usage: usage(at + 1), last_token_usage: usage(1) } },
    ];
    const result = {
      type: `${call.type}_output`,
      call_id: `c${at}`,
      output: `Process exited with code ${code}\nOutput:\n${output}`,
    };
    return [['response_item', { ...call, call_id: `c${at}` }], counted, ['response_item', result], counted];
  });
  return [['session_meta', meta], ['turn_context', { model: 'gpt-5.2' }], ...rows].map(([type, payload]) => ({
    type,
    payload,
  }));
}

export const bash = (command, output, failed) => ({ tool: 'Bash', input: { command }, output, failed });
export const edit = (path) => ({ tool: 'Edit', input: { file_path: path } });
