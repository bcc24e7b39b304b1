// A scripted model, for the real agent programs: Anthropic's Messages and OpenAI's Responses, both streamed.
//
//   const model = await startModelServer([{ shell: 'git commit …' }, { text: 'Done.' }]);
//   model.url; model.requests; model.script(next); await model.close();
//
// A script is a list of steps: each request takes the next, and the last repeats. Or it is a function, which may be
// async, from a request to a step. A request is { n, api: 'anthropic' | 'openai', headers, body, text, toolResults }:
// `text` is every string of the conversation, and `toolResults` the text of each tool result in it so far.
//
//   { text }                     the final answer
//   { shell }                    a call of the agent's shell tool
//   { tool, input }              a call of any tool
//   { usageLimit: resetsAt }     a subscription's 429; epoch milliseconds. `type` names the limit
//   { status, body? }            an HTTP error
//   { cut: true }, { hang: true }   a reply that begins and is then dropped, or falls silent
//
// Any step may add `headers`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export async function startModelServer(firstScript) {
  const requests = [];
  let nextStep = stepsOf(firstScript);

  const server = createServer(async (incoming, response) => {
    const answer = (status, value, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    const api = incoming.method === 'POST' && apiOf(incoming.url.split('?')[0]);
    if (!api) return answer(404, { error: { message: 'Not scripted.' } });

    const body = await json(incoming).catch(() => ({}));
    const request = { n: requests.length + 1, api, headers: incoming.headers, body, ...conversationOf(body) };
    requests.push(request);
    const wanted = await nextStep(request);
    const step = wanted.usageLimit ? usageLimit(wanted.usageLimit, wanted.type) : wanted;

    if (step.status) return answer(step.status, step.body ?? errorBody('api_error'), step.headers);
    // Claude Code repeats a request without streaming after a stream has failed.
    if (api === 'anthropic' && !body.stream) return answer(200, anthropicMessage(step, request), step.headers);
    const events = api === 'anthropic' ? anthropicEvents(step, request) : openaiEvents(step, request);
    response.writeHead(200, { 'content-type': 'text/event-stream', ...step.headers });
    const text = (step.cut || step.hang ? events.slice(0, 1) : events)
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
      .join('');
    if (step.cut || step.hang) response.write(text, () => step.cut && response.destroy());
    else response.end(text);
  });
  // Codex tries a WebSocket first, and takes this answer as the sign to use HTTP.
  server.on('upgrade', (_, socket) => {
    socket.on('error', () => {}).end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    script(next) {
      nextStep = stepsOf(next);
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function stepsOf(script) {
  let taken = 0;
  return typeof script === 'function' ? script : () => script[Math.min(taken++, script.length - 1)];
}

function apiOf(path) {
  return path.endsWith('/v1/messages') ? 'anthropic' : path.endsWith('/responses') && 'openai';
}

function conversationOf({ messages = [], input = [] }) {
  const strings = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings));
  const results = [
    ...messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result'),
    ...input.filter(({ type }) => type?.endsWith('_call_output')),
  ];
  return {
    text: strings([messages, input]).join('\n'),
    toolResults: results.map(({ content, output }) => strings(content ?? output).join('\n')),
  };
}

function errorBody(type, more = {}) {
  return { type: 'error', error: { type, message: 'Scripted failure.', ...more } };
}

function usageLimit(resetsAt, type = 'five_hour') {
  const seconds = Math.ceil(resetsAt / 1000);
  return {
    status: 429,
    body: errorBody('usage_limit_reached', { plan_type: 'plus', resets_at: seconds }),
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(seconds),
      'anthropic-ratelimit-unified-representative-claim': type,
    },
  };
}

function anthropicMessage(step, { n, body }) {
  const { tool, input } = step.shell ? { tool: 'Bash', input: { command: step.shell } } : step;
  return {
    id: `msg_${n}`,
    type: 'message',
    role: 'assistant',
    model: body.model,
    content: [
      tool ? { type: 'tool_use', id: `toolu_${n}`, name: tool, input } : { type: 'text', text: step.text ?? '' },
    ],
    stop_reason: tool ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    usage: { input_tokens: 1000, output_tokens: 50 },
  };
}

function anthropicEvents(step, request) {
  const { content, stop_reason, ...message } = anthropicMessage(step, request);
  const [block] = content;
  const [empty, delta] =
    block.type === 'tool_use'
      ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
      : [{ text: '' }, { type: 'text_delta', text: block.text }];
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 50 } },
    { type: 'message_stop' },
  ];
}

function openaiEvents(step, { n }) {
  const { tool, input } = step.shell
    ? { tool: 'exec_command', input: { cmd: step.shell, yield_time_ms: 30_000 } }
    : step;
  const call = { call_id: `call_${n}`, name: tool };
  const item = !tool
    ? { type: 'message', id: `msg_${n}`, role: 'assistant', content: [{ type: 'output_text', text: step.text }] }
    : typeof input === 'string'
      ? { type: 'custom_tool_call', ...call, input }
      : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
  const usage = { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 };
  return [
    { type: 'response.created', response: { id: `resp_${n}` } },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id: `resp_${n}`, status: 'completed', usage } },
  ];
}
