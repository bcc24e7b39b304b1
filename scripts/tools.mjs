// Programs that only `npm run test:real` and the benchmarks need. They are large, so they are no dependencies of the
// project: each is installed into the ignored .tools/ when it is first asked for.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const TOOLS = fileURLToPath(new URL('../.tools', import.meta.url));

/** The last release that stored format 1. */
export const FORMAT_1 = '2b6a63d';

const GITEA_VERSION = '1.25.5';

export const REAL_TEST_TOOLS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.3',
  '@google/gemini-cli': '0.72.0',
  'opencode-ai': '1.19.5',
  '@octokit/openapi': '24.0.0',
  ajv: '8.20.0',
  'ajv-formats': '3.0.1',
  emulate: '0.12.2',
  husky: '9.1.7',
};

/** Takes exact versions by package name, and installs those that are not there yet. No install script runs. */
export function ensureTools(versions) {
  const missing = Object.entries(versions)
    .filter(([name, version]) => installedVersion(name) !== version)
    .map(([name, version]) => `${name}@${version}`);
  if (missing.length === 0) return;

  console.error(`Installing ${missing.join(', ')} into ${TOOLS}`);
  mkdirSync(TOOLS, { recursive: true });
  if (!existsSync(join(TOOLS, 'package.json'))) writeFileSync(join(TOOLS, 'package.json'), '{}\n');
  const quietly = ['--no-audit', '--no-fund', '--loglevel=error'];
  // Through a link, npm takes every package for misplaced, and installs them all again.
  const prefix = realpathSync(TOOLS);
  const install = ['install', '--prefix', prefix, '--save-exact', '--ignore-scripts', ...quietly, ...missing];
  execFileSync('npm', install, { cwd: prefix, stdio: ['ignore', 2, 2] });
}

/** Builds an earlier release from git's history, with the packages that it pinned. */
export function ensureRelease(commit) {
  const dir = dirname(dirname(releaseProgram(commit)));
  if (existsSync(releaseProgram(commit))) return;

  console.error(`Building release ${commit} in ${dir}`);
  mkdirSync(dir, { recursive: true });
  const input = execFileSync('git', ['archive', commit], { cwd: dirname(TOOLS), maxBuffer: Infinity });
  execFileSync('tar', ['-x'], { cwd: dir, input });
  execFileSync(process.execPath, ['scripts/ready.mjs'], { cwd: dir, stdio: ['ignore', 2, 2] });
}

export function releaseProgram(commit) {
  return join(TOOLS, `release-${commit}`, 'dist/ccloop.js');
}

/** The pinned Gitea from conda-forge, else one on the PATH. Nothing if neither can be had. */
export function ensureGitea() {
  const prefix = join(TOOLS, `gitea-${GITEA_VERSION}`);
  const pinned = join(prefix, 'bin/gitea');
  if (!existsSync(pinned)) {
    console.error(`Installing Gitea ${GITEA_VERSION} into ${prefix}, if micromamba is there`);
    const create = [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--channel',
      'conda-forge',
      `gitea=${GITEA_VERSION}`,
    ];
    spawnSync('micromamba', create, { stdio: ['ignore', 2, 2] });
  }
  return [pinned, ...(process.env.PATH ?? '').split(delimiter).map((dir) => join(dir, 'gitea'))].find(existsSync);
}

export function toolPath(...parts) {
  return join(TOOLS, 'node_modules', ...parts);
}

function installedVersion(name) {
  const manifest = toolPath(name, 'package.json');
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version : undefined;
}
