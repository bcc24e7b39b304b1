// What package managers find in the task's home: caches that stay warm, and the user's settings without their tokens.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import { readLossyText } from '../storage/files.ts';
import type { Rule } from './access.ts';
import { orNothing } from './links.ts';

const CACHES = {
  npm: '.npm/_cacache',
  yarn: '.cache/yarn',
  'yarn-berry': '.yarn/berry/cache',
  pnpm: '.local/share/pnpm/store',
  pip: process.platform === 'darwin' ? 'Library/Caches/pip' : '.cache/pip',
  uv: '.cache/uv',
  cargo: '.cargo/registry',
  go: 'go/pkg/mod/cache/download',
  maven: '.m2/repository',
};

/** Each file's path in the home, and the variable that may name another. */
const SETTINGS: Record<string, string | undefined> = {
  '.npmrc': 'NPM_CONFIG_USERCONFIG',
  '.yarnrc': undefined,
  '.yarnrc.yml': undefined,
  '.config/pip/pip.conf': 'PIP_CONFIG_FILE',
  '.pip/pip.conf': undefined,
  '.config/uv/uv.toml': 'UV_CONFIG_FILE',
  '.cargo/config.toml': undefined,
  '.config/go/env': undefined,
  '.config/mise/config.toml': undefined,
  '.condarc': undefined,
};

const REGISTRY_VARIABLE = /^(?:npm_config_registry|yarn_\w*registry\w*|(?:pip|uv)_\w*index\w*|goproxy)$/i;
const CREDENTIAL_LINE = /^\s*\S*(?:_auth|authident|token|password|secret|key)[\w"']*\s*[=: ]/i;
/** The runner's proxy is the only way out, and the user's own cache folders are not inside. */
const OVERRIDDEN_LINE = /^\s*(?:(?:https?-?)?proxy|cache(?:-?dir|-?folder)?|store-dir)\s*[=: ]/i;

export function cacheRules(cacheDir: string, home: string): Rule[] {
  return Object.entries(CACHES).map(([name, inHome]) => {
    const source = join(cacheDir, name);
    mkdirSync(source, { recursive: true });
    return { kind: 'write', path: join(home, inHome), source };
  });
}

export interface RegistrySettings {
  files: Rule[];
  addresses: string[];
  certificates: string[];
}

/** `env` is the user's, and `passed` the program's: a token that is only the name of a passed variable is kept. */
export function registrySettings(home: string, env: Environment, passed: Environment): RegistrySettings {
  const files = Object.entries(SETTINGS).flatMap(([name, variable]) => {
    const path = join(home, name);
    const text = orNothing(() => readLossyText((variable && (env[variable] ?? env[variable.toLowerCase()])) || path));
    return text === undefined ? [] : [{ kind: 'file' as const, path, text: withoutTokens(text, passed) }];
  });
  const settings = files.map(({ text }) => text.replace(/^\s*[#;].*/gm, '')).join('\n');
  const variables = Object.keys(passed).flatMap((name) => (REGISTRY_VARIABLE.test(name) ? (passed[name] ?? []) : []));
  return {
    files,
    addresses: [settings, ...variables].join('\n').match(/https?:\/\/[^\s"',|]+/g) ?? [],
    certificates: settings.match(/(?<=^\s*(?:cafile|cert|cainfo)\s*=\s*"?)\/[^"\n]+/gm) ?? [],
  };
}

function withoutTokens(text: string, passed: Environment): string {
  const namesPassedVariable = (line: string): boolean =>
    Boolean(passed[/[=: ]"?\$\{(\w+)\}"?\s*$/.exec(line)?.[1] ?? '']);
  return text
    .split('\n')
    .filter((line) => !/^\s*[#;]/.test(line) && !OVERRIDDEN_LINE.test(line))
    .filter((line) => !CREDENTIAL_LINE.test(line) || namesPassedVariable(line))
    .map((line) => line.replace(/(?<=:\/\/)[^\s/]+@/g, ''))
    .join('\n');
}
