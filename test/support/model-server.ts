// A scripted model, for the real agent programs: it speaks the APIs in model-apis.ts.
//
//   const model = await startModelServer([{ shell: 'git commit …' }, { text: 'Done.' }]);
//   model.url; model.requests; model.script(next); await model.close();
//
// A script is a list of steps: each request takes the next, and the last repeats. Or it is a function, which may be
// async, from a request to a step. A request is { n, api, path, headers, body, text, toolResults }:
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
import { APIS } from './model-apis.ts';

export async function startModelServer(firstScript) {
  const requests = [];
  let nextStep = stepsOf(firstScript);

  const server = createServer(async (incoming, response) => {
    const answer = (status, value, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    const [path] = incoming.url.split('?');
    const api = incoming.method === 'POST' && Object.keys(APIS).find((name) => APIS[name].path.test(path));
    if (!api) return answer(404, { error: { message: 'Not scripted.' } });

    const body = await json(incoming).catch(() => ({}));
    const request = { n: requests.length + 1, api, path, headers: incoming.headers, body, ...conversationOf(body) };
    requests.push(request);
    const wanted = await nextStep(request);
    const step = wanted.usageLimit ? usageLimit(wanted.usageLimit, wanted.type) : wanted;

    if (step.status) return answer(step.status, step.body ?? errorBody('api_error'), step.headers);
    const whole = APIS[api].unstreamed?.(step, request);
    if (whole) return answer(200, whole, step.headers);
    const events = APIS[api].events(step, request);
    response.writeHead(200, { 'content-type': 'text/event-stream', ...step.headers });
    const text = (step.cut || step.hang ? events.slice(0, 1) : events)
      .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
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

function conversationOf({ messages = [], input = [], contents = [] }) {
  const strings = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings));
  const results = [
    ...messages.flatMap(({ content }) => content ?? []).filter(({ type }) => type === 'tool_result'),
    ...messages.filter(({ role }) => role === 'tool'),
    ...input.filter(({ type }) => type?.endsWith('_call_output')),
    ...contents.flatMap(({ parts }) => parts).flatMap(({ functionResponse }) => functionResponse?.response ?? []),
  ];
  return {
    text: strings([messages, input, contents]).join('\n'),
    toolResults: results.map(({ content, output, error }) => strings(content ?? output ?? error).join('\n')),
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
