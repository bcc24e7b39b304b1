// How each agent words what the scripted one does, after the recordings in test/fixtures/agent-streams.
const print = (event) => console.log(JSON.stringify(event));
const seconds = (date) => Math.ceil(date / 1000);

const CLAUDE_FAILURES = {
  'usage-limit': ['rate_limit', 429, "You've hit your 5-hour limit", 'usage_limit_reached'],
  'login-lost': ['authentication_failed', null, 'Not logged in · Please run /login', 'no_credential'],
  billing: ['billing_error', 400, 'Credit balance is too low'],
  'unknown-model': ['model_not_found', 404, "There's an issue with the selected model. It may not exist."],
  unknown: ['unknown', 400, 'API Error: 400 Something new.'],
  outage: ['server_error', 529, 'API Error: 529 Overloaded.'],
  'rate-limit': ['rate_limit', 429, 'API Error: Request rejected (429)'],
};

exports.claude = (run) => {
  const emit = (event) => print({ ...event, session_id: run.session });
  const assistant = (block, model = 'scripted', rest = {}) =>
    emit({ type: 'assistant', message: { id: `msg_${run.turns}`, model, content: [block] }, ...rest });
  const say = (text) => assistant({ type: 'text', text });
  const result = (rest) =>
    emit({
      type: 'result',
      subtype: 'success',
      is_error: true,
      num_turns: run.turns,
      total_cost_usd: run.cost * run.runsOfSession,
      model_usage_since_last_result: { scripted: { inputTokens: 1000, outputTokens: 50, costUSD: run.cost } },
      permission_denials: run.denied.map((tool_name) => ({ tool_name })),
      ...rest,
    });
  return {
    begin: () => emit({ type: 'system', subtype: 'init', cwd: run.cwd, model: run.model ?? 'scripted' }),
    say,
    tool(command) {
      const id = `toolu_${run.turns}`;
      assistant({ type: 'tool_use', id, name: 'Bash', input: { command } });
      run.turns++;
      return (content, status) => {
        const block = { type: 'tool_result', tool_use_id: id, content, is_error: status !== 0 };
        emit({ type: 'user', message: { content: [block] } });
      };
    },
    windows({ fiveHour = 0, weekly = 0 }) {
      const window = (utilization, hours) => ({ utilization, resetsAt: seconds(Date.now()) + hours * 3600 });
      const unifiedWindows = { five_hour: window(fiveHour, 2), seven_day: window(weekly, 72) };
      emit({ type: 'rate_limit_event', rate_limit_info: { status: 'allowed', unifiedWindows } });
    },
    final(text) {
      say(text);
      result({ is_error: false, terminal_reason: 'completed', result: text });
    },
    fail(how, resetsAt, limit = 'five_hour') {
      if (how === 'max-turns') {
        return result({ subtype: 'error_max_turns', errors: ['Reached maximum number of turns'] });
      }
      if (how === 'stale-session') {
        const errors = [`No conversation found with session ID: ${run.session}`];
        return result({ subtype: 'error_during_execution', num_turns: 0, model_usage_since_last_result: {}, errors });
      }
      const [error, api_error_status, text, api_error] = CLAUDE_FAILURES[how];
      if (how === 'usage-limit') {
        const rate_limit_info = { status: 'rejected', resetsAt: seconds(resetsAt), rateLimitType: limit };
        emit({ type: 'rate_limit_event', rate_limit_info });
      }
      assistant({ type: 'text', text }, '<synthetic>', { error });
      result({ terminal_reason: 'api_error', api_error_status, api_error, result: text });
    },
  };
};

const CODEX_FAILURES = {
  // Codex has no turn limit, so this stands for any failure after which its thread can go on.
  'max-turns': 'The turn was aborted.',
  'login-lost': 'unexpected status 401 Unauthorized',
  billing: 'Quota exceeded. Check your plan and billing details.',
  'unknown-model': 'unexpected status 404 Not Found: The model `scripted` does not exist',
  unknown: 'Something new.',
  outage: 'We’re currently experiencing high demand, which may cause temporary errors.',
  'rate-limit': 'exceeded retry limit, last status: 429 Too Many Requests',
};

exports.codex = (run) => {
  const say = (text) => print({ type: 'item.completed', item: { id: 'item_0', type: 'agent_message', text } });
  return {
    begin() {
      print({ type: 'thread.started', thread_id: run.session });
      print({ type: 'turn.started' });
    },
    say,
    tool(command) {
      const item = { id: `item_${run.turns++}`, type: 'command_execution', command };
      print({ type: 'item.started', item });
      return (aggregated_output, exit_code) =>
        print({ type: 'item.completed', item: { ...item, aggregated_output, exit_code } });
    },
    final(text) {
      say(text);
      const usage = { input_tokens: 1000 * run.runsOfSession, output_tokens: 50 * run.runsOfSession };
      print({ type: 'turn.completed', usage });
    },
    fail(how, resetsAt) {
      if (how === 'stale-session') return console.error(`Error: no rollout found for thread id ${run.session}`);
      if (how === 'max-turns') print({ type: 'item.completed', item: { id: 'item_0', type: 'reasoning' } });
      const time = resetsAt.toLocaleString('en-US', { dateStyle: 'medium', timeStyle: 'short' });
      const message =
        how === 'usage-limit' ? `You’ve hit your usage limit. Try again at ${time}.` : CODEX_FAILURES[how];
      print({ type: 'error', message });
      print({ type: 'turn.failed', error: { message } });
    },
  };
};

exports.command = () => ({
  begin() {},
  say: console.error,
  tool: () => () => {},
  final: console.log,
  fail: (how) => console.error(`failed: ${how}`),
});
