// A morning's worth of made-up work, with an issue in every state.
const MINUTE = 60_000;
export const minutesAgo = (minutes) => new Date(Date.now() - minutes * MINUTE).toISOString();

const ACTIONS = {
  stuck: ['reopen', 'unpause', 'reply'],
  review: ['reopen', 'reply', 'sync'],
  running: ['pause', 'stop', 'reply'],
  verifying: ['reopen', 'reply'],
  paused: ['reopen', 'pause', 'unpause', 'reply'],
  blocked: ['reopen', 'unblock', 'reply'],
  todo: ['reply'],
};

export function task(instance, id, state, title, reason, extra = {}) {
  const onGitHub = /^\d+$/.test(id);
  const url = onGitHub ? `https://github.example/acme/${instance}/issues/${id}` : undefined;
  const owner = state === 'todo' || state === 'blocked' ? undefined : 'worker-a';
  const row = { instance, id, ref: onGitHub ? `#${id}` : id, title, state, reason, url, owner };
  return { ...row, kind: 'code', since: minutesAgo(12), actions: ACTIONS[state], ...extra };
}

export function instance(name, extra = {}) {
  return {
    name,
    source: `acme/${name}`,
    worker: 'worker-a',
    workdir: `/home/tester/code/${name}`,
    accounts: ['account-a'],
    health: 'ok',
    warnings: [],
    lastTickAt: minutesAgo(1),
    nextTickAt: minutesAgo(-4.5),
    quota: { remaining: 4873, limit: 5000, resetsAt: minutesAgo(-40) },
    spentTodayUsd: 0,
    revision: 1,
    ...extra,
  };
}

export function madeUpRows() {
  const pull = { number: 91, url: 'https://github.example/acme/web/pull/91' };
  const since = (minutes) => ({ since: minutesAgo(minutes) });
  const tasks = [
    task('api', '212', 'stuck', 'Retry webhook delivery', 'Tests failed 3 times: dead letter'),
    task('web', '84', 'stuck', 'Upgrade the router to v7', 'Stopped by the operator', since(190)),
    task('web', '88', 'review', '修复登录回调重复写入', 'Waits for your review', { pull, ...since(65) }),
    task('api', '209', 'review', 'Why is /search slow at night?', 'The report suggests 2 follow-ups', {
      kind: 'investigate',
      actions: ['reopen', 'reply', 'follow-ups'],
      ...since(310),
    }),
    task('docs', 'T01', 'review', 'Rewrite the quick start', 'Waits for you to accept it', {
      actions: ['accept', 'reject', 'reopen'],
      ...since(33),
    }),
    task('api', '215', 'running', 'Add rate limit headers', 'Running on account-a', { run: 'r215', ...since(4) }),
    task('web', '86', 'verifying', '⭐ 支付回调重复写入 🚀', 'Waits for the reviewer', since(7)),
    task('api', '207', 'paused', 'Move sessions to Redis', 'Ran out of turns; continues next', since(26)),
    task('web', '89', 'blocked', 'Show rate limits in the dashboard', 'Waits for acme/api#215', since(3000)),
    task('api', '216', 'todo', 'Paginate the audit log', 'Waits for account-a', { place: 1, ...since(50) }),
    task('web', '90', 'todo', 'Dark mode', 'account-b rests until its limit resets', { place: 1, ...since(95) }),
    task('api', '217', 'todo', 'Drop the v1 endpoints', 'Waits for account-a', { place: 2, ...since(41) }),
  ];
  const instances = [
    instance('api', { spentTodayUsd: 3.1 }),
    instance('docs', { source: '~/.ccloop/docs/board', quota: undefined, health: 'paused', reason: 'by the operator' }),
    instance('web', {
      spentTodayUsd: 1.02,
      accounts: ['account-b'],
      configError: '.env line 4: MAX_TURNS is no number',
    }),
  ];
  const account = (name, state, fiveHour, weekly, extra) => {
    const windows = { fiveHour: { used: fiveHour, resetsAt: minutesAgo(-42.5) }, weekly: { used: weekly } };
    return { name, state, billing: 'login', waiting: [], spentTodayUsd: 1.02, windows, ...extra };
  };
  const holder = { instance: 'api', task: '215', since: minutesAgo(4) };
  const accounts = [
    account('account-a', 'busy', 0.62, 0.31, { holder, waiting: ['api', 'docs'], dailyBudgetUsd: 20 }),
    account('account-b', 'resting', 1, 0.74, { restUntil: minutesAgo(-42.5), reason: 'usage limit', waiting: ['web'] }),
  ];
  const backups = [
    ['api', '212', 'tests failed', 14, 4300, ['src/webhooks/retry.ts', 'notes.md']],
    ['web', '84', 'stopped', 190, 182_000, ['src/router.tsx', 'src/routes/home.tsx', 'package.json']],
  ].map(([instance, task, cause, age, bytes, files]) => {
    return { instance, id: `b${task}`, task, cause, createdAt: minutesAgo(age), bytes, files };
  });
  const outcomes = ['failed', 'delivered', 'interrupted', 'delivered', 'delivered', 'answered', 'delivered'];
  const runs = Array.from({ length: 40 }, (_, index) => {
    const { instance, id, ref, title, reason } = tasks[index % 8];
    const age = 25 + index * index * 11;
    return {
      ...{ instance, id: `run-${40 - index}`, task: id, ref, title, summary: reason },
      ...{ role: 'author', agent: 'claude', account: 'account-a', outcome: outcomes[index % 7] },
      ...{ startedAt: minutesAgo(age), endedAt: minutesAgo(age - 3 - (index % 9)) },
      ...{ turns: 9 + index, inputTokens: 182_400, outputTokens: 6120, costUsd: 0.3 + ((index * 37) % 17) / 10 },
    };
  });
  return { tasks, instances, accounts, backups, runs };
}

export function detailOf({ state, kind, id, pull }) {
  const ran = state !== 'todo' && state !== 'blocked';
  const events = ['claimed by worker-a', 'paused: npm test failed', 'claimed by worker-a', `now ${state}`];
  const suggested = ['Index orders by customer', 'Move the export off the primary'];
  return {
    body: 'Deliveries that time out are lost.\n\nRetry them with a growing delay, five times at most, and record each attempt so that support can see it.',
    timeline: ran ? events.map((text, index) => ({ at: minutesAgo(48 - index * 12), text })) : [],
    blockers: state === 'blocked' ? ['acme/api#215 is still open'] : [],
    branch: ran ? `ai/issue-${id}` : undefined,
    checks: pull && 'passing',
    followUps:
      kind === 'investigate' ? suggested.map((title) => ({ title, kind: 'code', body: '', created: false })) : [],
    runs: ran ? 3 : 0,
    spend: { turns: 41, inputTokens: 410_000, outputTokens: 18_000, costUsd: 1.9 },
  };
}

export const DIFF = `diff --git a/src/webhooks/retry.ts b/src/webhooks/retry.ts
index 3b18e51..a9c2f07 100644
--- a/src/webhooks/retry.ts
+++ b/src/webhooks/retry.ts
@@ -8,4 +8,7 @@ export async function deliver(hook) {
   const body = sign(hook);
-  await post(hook.url, body);
+  for (const delay of DELAYS) {
+    if (await post(hook.url, body)) return;
+    await sleep(delay);
+  }
 }
`;

export function madeUpLog() {
  const talk = [
    ['info', 'Claimed on account-a'],
    ['said', 'I will start with how requests are handled now.'],
    ['tool', 'Read  src/server.ts'],
    ['tool', 'Bash  npm test -- limits'],
    ['output', '41 passed, 1 failed'],
  ];
  const lines = [
    ...talk.map(([kind, text]) => ({ task: '212', kind, text })),
    { task: '212', kind: 'error', text: 'Tests failed 3 times: dead letter' },
    { instance: 'web', kind: 'warn', text: 'account-b reached its usage limit' },
    ...talk.map(([kind, text]) => ({ task: '215', run: 'r215', kind, text })),
  ];
  return lines.map((line, index) => ({ instance: 'api', at: minutesAgo(13 - index), ...line }));
}

/** For the benchmark. The title of the row that `j` reaches after n presses starts with `ROW<n>`. */
export function manyTasks(count) {
  return Array.from({ length: count }, (_, n) =>
    task('api', `${n + 1}`, 'running', `ROW<${n}> 支付回调重复写入 🚀 and a longer title`, 'Running on account-a'),
  );
}
