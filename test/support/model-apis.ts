// How each provider's API words a step of model-server.ts. Every reply costs 1000 tokens in and 50 out.

export const APIS = {
  anthropic: {
    path: /\/v1\/messages$/,
    events: anthropicEvents,
    // Claude Code repeats a request without streaming after a stream has failed.
    unstreamed: (step, request) => !request.body.stream && anthropicMessage(step, request),
  },
  openai: { path: /\/responses$/, events: openaiEvents },
  chat: { path: /\/chat\/completions$/, events: chatEvents },
  gemini: {
    path: /:(?:streamG|g)enerateContent$/,
    events: geminiEvents,
    unstreamed: (step, request) => request.path.endsWith(':generateContent') && geminiReply(step, request),
  },
};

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

function chatEvents(step, { n, body }) {
  const { tool, input } = step.shell ? { tool: 'bash', input: { command: step.shell } } : step;
  const call = {
    index: 0,
    id: `call_${n}`,
    type: 'function',
    function: { name: tool, arguments: JSON.stringify(input) },
  };
  const chunk = (delta, finish_reason = null) => ({
    id: `chatcmpl_${n}`,
    object: 'chat.completion.chunk',
    model: body.model,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const usage = { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 };
  return [
    chunk({ role: 'assistant' }),
    chunk(tool ? { tool_calls: [call] } : { content: step.text }),
    { ...chunk({}, tool ? 'tool_calls' : 'stop'), usage },
  ];
}

function geminiReply(step, { n, path }) {
  const { tool, input } = step.shell ? { tool: 'run_shell_command', input: { command: step.shell } } : step;
  const parts = [tool ? { functionCall: { name: tool, args: input } } : { text: step.text }];
  return {
    responseId: `reply_${n}`,
    modelVersion: /models\/(.*):/.exec(path)[1],
    candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 },
  };
}

function geminiEvents(step, request) {
  return [{ candidates: [{ content: { role: 'model', parts: [] } }] }, geminiReply(step, request)];
}
