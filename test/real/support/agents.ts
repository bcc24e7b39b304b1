// The real agent programs, pointed at test/support/model-server.ts with made-up logins.
//
//   const model = await modelServer([{ shell: 'git commit …' }, { text: 'Done.' }]);   closes with the test
//   const claude = realClaude(join(home, '.claude'), model.url);     or realCodex(join(home, '.codex'), model.url)
//   CLAUDE_CMD = claude.command, with claude.env in the environment or in .env
//
// The login is stored in that folder, so it survives ccloop's withholding of keys, and the folder can be given to
// `ccloop accounts add --config-dir`. Requests carry `token` in their authorization header.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { toolPath } from '../../../scripts/tools.mjs';
import { startModelServer } from '../../support/model-server.ts';
import { scenario } from '../../support/scenario.ts';
import { standIns } from '../../support/stand-ins.ts';

if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
  throw new Error('The real agents may only run with no network. Use `npm run test:real`.');
}

/** The platform's own package: the `claude` of the main one needs an install script. */
export const CLAUDE = toolPath(`@anthropic-ai/claude-code-${process.platform}-${process.arch}`, 'claude');
export const CODEX = toolPath('.bin', 'codex');
const GEMINI = toolPath('.bin', 'gemini');
/** The platform's own package again. */
const OPENCODE = toolPath(`opencode-${process.platform}-${process.arch}`, 'bin/opencode');

export async function modelServer(script) {
  const model = await startModelServer(script);
  onTestFinished(() => model.close());
  return model;
}

/** A subscription login, because only that kind meets usage limits. */
export function realClaude(configDir, url, token = 'made-up-login') {
  mkdirSync(configDir, { recursive: true });
  const claudeAiOauth = {
    accessToken: token,
    refreshToken: 'made-up-refresh',
    expiresAt: Date.now() + 365 * 86_400_000,
    scopes: ['user:inference', 'user:profile'],
    subscriptionType: 'max',
  };
  writeFileSync(join(configDir, '.credentials.json'), JSON.stringify({ claudeAiOauth }), { mode: 0o600 });
  const env = {
    CLAUDE_CONFIG_DIR: configDir,
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  };
  return { command: CLAUDE, configDir, token, env };
}

export function realCodex(configDir, url, token = 'made-up-login') {
  mkdirSync(configDir, { recursive: true });
  const config = [
    `openai_base_url = "${url}/v1"`,
    `chatgpt_base_url = "${url}"`,
    'check_for_update_on_startup = false',
    'analytics.enabled = false',
    'feedback.enabled = false',
    'features.plugins = false',
    'features.apps = false',
    // Tests work in the temporary folder. Left writable, it would hide whatever else the sandbox forbids.
    'sandbox_workspace_write.exclude_slash_tmp = true',
    'sandbox_workspace_write.exclude_tmpdir_env_var = true',
  ];
  writeFileSync(join(configDir, 'config.toml'), `${config.join('\n')}\n`);
  writeFileSync(join(configDir, 'auth.json'), JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: token }));
  return { command: CODEX, configDir, token, env: { CODEX_HOME: configDir } };
}

/** Its Google login is checked with Google at every start, so only a key can be tried here. */
function realGemini(home, url) {
  const settings = {
    model: { name: 'gemini-2.5-pro' },
    security: { auth: { selectedType: 'gemini-api-key' } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  };
  writeIn(home, '.gemini/settings.json', JSON.stringify(settings));
  writeIn(home, '.gemini/.env', 'GEMINI_API_KEY=made-up-gemini-key\n');
  return { GOOGLE_GEMINI_BASE_URL: url };
}

function realOpenCode(home, url) {
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    env: ['SCRIPTED_API_KEY'],
    options: { baseURL: `${url}/v1` },
    models: { 'kimi-k2': { cost: { input: 1, output: 4 } } },
  };
  writeIn(
    home,
    '.config/opencode/opencode.json',
    JSON.stringify({ model: 'scripted/kimi-k2', provider: { scripted } }),
  );
  const logins = { scripted: { type: 'api', key: 'made-up-opencode-key' } };
  writeIn(home, '.local/share/opencode/auth.json', JSON.stringify(logins));
  return { OPENCODE_DISABLE_MODELS_FETCH: '1' };
}

function writeIn(home, name, text) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text, { mode: 0o600 });
}

/** A machine with all four programs on its PATH, each logged in where it looks by default. */
export async function machineWith(script) {
  const [world, model] = [await scenario(), await modelServer(script)];
  const { CLAUDE_CONFIG_DIR: _, ...env } = realClaude(join(world.home, '.claude'), model.url).env;
  realCodex(join(world.home, '.codex'), model.url);
  const bin = join(world.home, 'bin');
  mkdirSync(bin);
  symlinkSync(CLAUDE, join(bin, 'claude'));
  symlinkSync(CODEX, join(bin, 'codex'));
  symlinkSync(GEMINI, join(bin, 'gemini'));
  symlinkSync(OPENCODE, join(bin, 'opencode'));
  Object.assign(world.env, realGemini(world.home, model.url), realOpenCode(world.home, model.url));
  Object.assign(world.env, env, { PATH: `${bin}:${world.env.PATH}` });
  standIns(world);
  return { world, model };
}
