import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A loopback server. `handle` returns a body, a `fault`, or nothing to leave the request hanging. */
export async function serve(handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    requests.push({ path: request.url, headers: request.headers, body });
    const reply = await handle(body, requests.length);
    if (reply === undefined) return;
    const { status = 200, headers = {}, payload = reply } = reply.payload ? reply : {};
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof payload === 'string' ? payload : JSON.stringify(payload));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

export const fault = (status, payload = { error: { message: 'trouble' } }, headers = {}) => ({
  status,
  payload,
  headers,
});

export const anthropicFault = (status, type, headers, details) =>
  fault(status, { type: 'error', error: { type, message: type, details } }, headers);

/** A reply of System One. `weigh(names, question)` gives the probabilities of a choice or score, or that of yes. */
export function jevReply(body, weigh, model = body.model) {
  const answers = Object.entries(body.questions).map(([id, question]) => {
    const { type, criteria = {} } = question;
    const names = Object.keys(criteria);
    const weights = weigh(names, question);
    if (type === 'noul') return [id, { type, noul: weights }];
    const probabilities = Object.fromEntries(names.map((name) => [name, weights[name] ?? 0]));
    if (type === 'score') {
      const score = names.reduce((sum, level) => sum + level * probabilities[level], 0);
      return [id, { type, score, confidence: 0.5, probabilities, legend: { ...criteria } }];
    }
    const choice = names.toSorted((a, b) => probabilities[b] - probabilities[a])[0];
    return [id, { type, choice, confidence: 0.5, probabilities }];
  });
  return { model, usage: { input_tokens: 1000, output_tokens: 60 }, answers: Object.fromEntries(answers) };
}

const fill = (schema, pick) =>
  JSON.stringify(
    Object.fromEntries(Object.entries(schema.properties).map(([field, { enum: words }]) => [field, pick(words)])),
  );

const claudeMessage = (body, content, more = {}) => ({
  type: 'message',
  id: 'msg_1',
  model: body.model,
  role: 'assistant',
  content,
  stop_reason: content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn',
  usage: { input_tokens: 100, cache_read_input_tokens: 2000, cache_creation_input_tokens: 400, output_tokens: 10 },
  ...more,
});

/** A reply of the Messages API. `pick` chooses among each question's words. */
export const claudeReply = (body, pick, more) =>
  claudeMessage(body, [{ type: 'text', text: fill(body.output_config.format.schema, pick) }], more);

/** A chat completion. `tokens` lists what was written: a text, or `{text: probability}` with the one taken first. */
export function chatReply(body, pick, tokens) {
  const logprobs = tokens?.map((token) => {
    const top = Object.entries(typeof token === 'string' ? { [token]: 1 } : token).map(([text, p]) => ({
      token: text,
      logprob: Math.log(p),
    }));
    return { ...top[0], top_logprobs: top };
  });
  const content = logprobs?.map(({ token }) => token).join('') ?? fill(body.response_format.json_schema.schema, pick);
  const choice = {
    index: 0,
    message: { role: 'assistant', content },
    finish_reason: 'stop',
    logprobs: logprobs && { content: logprobs },
  };
  return { id: 'c1', model: body.model, choices: [choice], usage: { prompt_tokens: 200, completion_tokens: 8 } };
}

export const say = (body, text) => claudeMessage(body, [{ type: 'text', text }]);
export const call = (body, name, input) =>
  claudeMessage(body, [{ type: 'tool_use', id: `t${body.messages.length}`, name, input }]);
export const resultsIn = (body) =>
  body.messages
    .flatMap(({ content }) => content)
    .filter(({ type }) => type === 'tool_result')
    .map(({ content }) => content);

export function roleOf({ tools = [] }) {
  const has = (name) => tools.some((tool) => tool.name === name);
  return has('submit_finding') ? 'planner' : has('report') ? 'reader' : has('search_exact') ? 'triager' : 'router';
}

/** Gives a project Anthropic's models, each role played by its handler. The router finds nothing to investigate by default. */
export async function withModels(project, roles) {
  const usual = { router: (body) => claudeReply(body, () => 'settled'), triager: (body) => say(body, 'unsure') };
  const { url, requests } = await serve((body) => ({ ...usual, ...roles })[roleOf(body)](body));
  Object.assign(project.env, { CULPRIT_MODELS: 'anthropic', ANTHROPIC_API_KEY: 'k', ANTHROPIC_BASE_URL: url });
  return (role) => requests.map(({ body }) => body).filter((body) => roleOf(body) === role);
}

/** Makes these calls, one a turn. */
export const inTurn =
  (...calls) =>
  (body) =>
    call(body, ...calls[Math.min(resultsIn(body).length, calls.length - 1)]);
