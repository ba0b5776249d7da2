// A loopback Messages API whose replies are scripted, and billed by the size of what is really sent.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** Fewer than prose has, so the count errs high. */
const CHARS_PER_TOKEN = 3;
/** What Anthropic adds to a request that offers tools. */
const TOOL_FRAMING_TOKENS = 350;

const tokensOf = (value) => Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);

/** `script(body)` gives `calls`, each a name and an input, or else `text`. A prompt is cached from `smallestCached` tokens on. */
export async function scriptedModel(script, { smallestCached }) {
  const [cached, billed] = [new Map(), []];
  const inputUsage = ({ model, system, tools, messages, cache_control }) => {
    const tokens = tokensOf([system, tools, messages]) + TOOL_FRAMING_TOKENS;
    const conversation = model + JSON.stringify(messages[0]);
    const read = Math.min(tokens, cached.get(conversation) ?? 0);
    if (!cache_control || tokens < smallestCached) return { input_tokens: tokens };
    cached.set(conversation, tokens);
    return { input_tokens: 0, cache_read_input_tokens: read, cache_creation_input_tokens: tokens - read };
  };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const { calls, text, thinkingTokens = 0 } = script(body);
    const content = calls?.map(([name, input], at) => ({
      type: 'tool_use',
      id: `t${body.messages.length}-${at}`,
      name,
      input,
    })) ?? [{ type: 'text', text }];
    const usage = { ...inputUsage(body), output_tokens: tokensOf(content) + thinkingTokens };
    const { model } = body;
    billed.push({ model, ...usage });
    const message = { type: 'message', id: 'm', model, role: 'assistant', content, usage };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...message, stop_reason: calls ? 'tool_use' : 'end_turn' }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { baseUrl: `http://127.0.0.1:${server.address().port}`, billed };
}
