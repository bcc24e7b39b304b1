// The real agent programs in the sandbox, with no setting for it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { put } from '../support/scratch.ts';
import { machineWith } from './support/agents.ts';
import { npmRegistry } from './support/registry.ts';

const DONE = { text: 'Done.' };
const INSTALL = { shell: 'npm install walrus && git add -A && git commit -m "Add the walrus"' };
const PROJECT = { 'package.json': '{"name":"app"}', '.gitignore': 'node_modules\n' };
const NO_SETTING = { SANDBOX_WRITE: undefined };

test.for([
  ['claude', { MAX_TURNS: 2 }, { shell: 'true' }],
  ['codex', { RUN_TIMEOUT_SECONDS: 15 }, { hang: true }],
])('%s sees a skill, installs a package, is cut short, resumes and delivers', async ([kind, limit, lastStep]) => {
  const { world, model } = await machineWith([INSTALL, lastStep]);
  put(join(world.home, '.npmrc'), (await npmRegistry()).npmrc);
  put(
    join(world.home, `.${kind}/skills/tidy-like-a-heron/SKILL.md`),
    '---\nname: tidy-like-a-heron\ndescription: Tidies\n---\nTidy.\n',
  );
  put(join(world.home, `.${kind}`, kind === 'claude' ? 'CLAUDE.md' : 'AGENTS.md'), 'Always greet the otter.');
  const app = world.instance({ files: PROJECT, settings: { CLAUDE_CMD: kind, ...limit, ...NO_SETTING } });
  const issue = app.queue();
  await app.tick();

  expect(issue.state, app.log).toBe('ai-paused');
  expect(JSON.stringify(model.requests[0].body)).toMatch(/tidy-like-a-heron/);
  expect(JSON.stringify(model.requests[0].body)).toMatch(/greet the otter/);

  model.script([{ shell: 'node -p \'require("walrus")\' > a.txt && git add a.txt && git commit -m "Add a"' }, DONE]);
  await app.tick();

  expect(issue.state, app.log).toBe('ai-review');
  expect(model.requests.at(-1).toolResults[0]).toContain('Add the walrus');
  expect(app.repo.file('ai/issue-1', 'a.txt')).toBe('tusks\n');
  expect(app.repo.pulls).toHaveLength(1);
});

test.for(['claude', 'codex'])('%s resumes in the sandbox a conversation that began outside it', async (kind) => {
  const { world, model } = await machineWith([INSTALL, DONE]);
  put(join(world.home, '.npmrc'), (await npmRegistry()).npmrc);
  const settings = { CLAUDE_CMD: kind, SANDBOX: 'off', TEST_COMMAND: 'test -f a.txt || ! grep walrus package.json' };
  const app = world.instance({ files: PROJECT, settings });
  const issue = app.queue();
  await app.tick();
  expect(issue.state, app.log).toBe('ai-paused');

  app.set({ SANDBOX: undefined });
  model.script([{ shell: 'touch a.txt' }, DONE]);
  await app.tick();

  expect(issue.state, app.log).toBe('ai-review');
  expect(model.requests.at(-1).toolResults[0]).toContain('Add the walrus');
});

test.for([
  [undefined, ''],
  ['Write', 'denied these tools (see AGENT_ALLOWED_TOOLS): Bash'],
])('with the tools %s, Claude edits the files that it would ask about', async ([tools, denial]) => {
  const files = ['.devcontainer/devcontainer.json', '.husky/pre-commit', '.npmrc', '.vscode/settings.json'];
  const writes = files.map((file_path) => ({ tool: 'Write', input: { file_path, content: '\n' } }));
  const { world } = await machineWith([...writes, { shell: 'touch b.txt' }, DONE]);
  const app = world.instance({ settings: { CLAUDE_CMD: 'claude', AGENT_ALLOWED_TOOLS: tools } });
  const issue = app.queue();
  await app.tick();

  expect(app.repo.files('ai/issue-1'), app.log).toEqual([...files, 'README.md', ...(denial ? [] : ['b.txt'])]);
  for (const { body } of [app.repo.pulls[0], issue.lastComment]) expect(/denied.*/.exec(body)?.[0] ?? '').toBe(denial);
});

const jwt = (claims) =>
  ['{"alg":"none"}', JSON.stringify(claims), 'x'].map((part) => Buffer.from(part).toString('base64url')).join('.');

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('Codex’s refreshed login is saved', async () => {
  const { world, model } = await machineWith([{ shell: 'touch a.txt' }, DONE]);
  const claims = {
    email: 'a@example.invalid',
    'https://api.openai.com/auth': { chatgpt_account_id: 'made-up', chatgpt_plan_type: 'plus' },
  };
  const fresh = { id_token: jwt(claims), access_token: jwt({ ...claims, exp: 4e9 }), refresh_token: 'rotated' };
  const url = await listen(
    createServer((_, response) => response.setHeader('content-type', 'application/json').end(JSON.stringify(fresh))),
  );
  const tokens = {
    ...fresh,
    access_token: jwt({ ...claims, exp: 1 }),
    refresh_token: 'used-up',
    account_id: 'made-up',
  };
  const login = join(world.home, '.codex/auth.json');
  writeFileSync(login, JSON.stringify({ auth_mode: 'chatgpt', tokens, last_refresh: '2020-01-01T00:00:00Z' }));
  world.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = url;
  const app = world.instance({ settings: { CLAUDE_CMD: 'codex', AGENT_ENV_PASS: 'CODEX_REFRESH_TOKEN_URL_OVERRIDE' } });
  const issue = app.queue();
  await app.tick();

  expect(issue.state, app.log).toBe('ai-review');
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${fresh.access_token}`);
  expect(JSON.parse(readFileSync(login, 'utf8')).tokens.refresh_token).toBe('rotated');
});

test('Claude’s refreshed login is saved', async () => {
  const { world, model } = await machineWith([{ shell: 'touch a.txt' }, DONE]);
  // The address for a refresh is fixed, so the test stands in for it behind an upstream proxy of its own.
  const [key, cert] = [join(world.home, 'key.pem'), join(world.home, 'cert.pem')];
  const names = 'subjectAltName=DNS:platform.claude.com,DNS:api.anthropic.com,DNS:console.anthropic.com';
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=test', '-addext', names];
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const fresh = {
    access_token: 'refreshed',
    refresh_token: 'rotated',
    expires_in: 28_800,
    scope: 'user:inference user:profile',
  };
  const provider = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url }, response) =>
    response
      .writeHead(url.endsWith('/oauth/token') ? 200 : 404, { 'content-type': 'application/json' })
      .end(JSON.stringify(fresh)),
  );
  const proxy = createServer().on('connect', (_, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    provider.emit('connection', socket);
  });
  Object.assign(world.env, { HTTPS_PROXY: await listen(proxy), NODE_EXTRA_CA_CERTS: cert });
  const login = join(world.home, '.claude/.credentials.json');
  const stored = () => JSON.parse(readFileSync(login, 'utf8')).claudeAiOauth;
  writeFileSync(login, JSON.stringify({ claudeAiOauth: { ...stored(), expiresAt: 1 } }));
  const app = world.instance({ settings: { CLAUDE_CMD: 'claude', SANDBOX_HOSTS: 'example.invalid' } });
  const issue = app.queue();
  await app.tick();

  expect(issue.state, app.log).toBe('ai-review');
  expect(model.requests[0].headers.authorization).toBe('Bearer refreshed');
  expect(stored().refreshToken).toBe('rotated');
});
