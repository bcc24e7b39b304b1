import { OPTIONS, type OptionName } from '../config/options.ts';
import { configPath, DEFAULT_CONFIG, type InstanceEntry, readRegistry } from '../config/registry.ts';
import { type LoadedSettings, loadSettings } from '../config/settings.ts';
import { belongsToAnotherProgram } from '../config/unknown-keys.ts';
import type { Environment } from '../processes/spawn.ts';
import { HIDDEN } from '../secrets/patterns.ts';
import { hideSecretsInProse, holdsCredential, isSecretVariable, secretValues } from '../secrets/secrets.ts';
import { trackerOf } from '../trackers/registry.ts';
import { findToken } from '../trackers/token.ts';
import { policiesOf } from './policies-of.ts';

/** A webhook's secret is a long word in its address. */
const WEBHOOK_PATH = /(?<=https?:\/\/[^\s/]{1,200}\/)(?=[^\s"']*?(?=[\w-]{0,40}\d)[\w-]{16})[^\s"']+/g;
const OPTION = /--([\w-]{1,60})[ =]+(?!-)(\S+)/g;
const DEFAULT = 'default';

export interface EffectiveSetting {
  name: string;
  /** Null where it is not set. */
  value: unknown;
  /** A file and its line, `default`, or where the token was found. */
  source: string;
}

/** What the instance would work with now, with no fetch. Secrets are hidden. */
export async function effectiveSettings(
  { stateDir }: InstanceEntry,
  shell: Environment,
): Promise<{ settings: EffectiveSetting[]; warnings: string[] }> {
  const machine = loadSettings(stateDir, shell);
  const env = { ...shell, ...machine.extraEnv };
  const { policy, displaced } = await policiesOf(stateDir, machine.settings, env);
  const placed = policy && { ...policy, name: `${policy.name} (${policy.source})` };
  const loaded = loadSettings(stateDir, shell, placed, displaced);

  const rows = [...(await ofOptions(loaded, env)), ...ofOtherPrograms(loaded), ...ofMachine(shell)];
  const secrets = [
    ...secretValues(env),
    ...rows.flatMap(({ value, isSecret }) => (isSecret && value ? String(value) : [])),
  ];
  const settings = rows.map(({ name, value, source = DEFAULT, isSecret }) => ({
    name,
    value: value === undefined ? null : isSecret ? HIDDEN : withoutSecrets(value, secrets),
    source,
  }));
  return { settings, warnings: loaded.warnings };
}

interface Row {
  name: string;
  value: unknown;
  source?: string;
  isSecret?: boolean;
}

async function ofOptions({ settings, sources }: LoadedSettings, env: Environment): Promise<Row[]> {
  const { token } = trackerOf(settings).row;
  const found = token && (await findToken(token, settings, env).catch(() => undefined));
  return Object.entries(OPTIONS).map(([name, { type }]) => {
    const elsewhere = name === token?.setting ? found : undefined;
    const value = settings[name as OptionName] ?? elsewhere?.value;
    return { name, value, source: sources[name] ?? elsewhere?.foundIn, isSecret: type.isSecret };
  });
}

function ofOtherPrograms({ extraEnv, sources }: LoadedSettings): Row[] {
  return Object.entries(extraEnv).map(([name, value]) => {
    // Any other is there because an account or AGENT_ENV_PASS names it, and those name secrets.
    const isSecret = isSecretVariable(name, value) || !belongsToAnotherProgram(name);
    return { name, value, source: sources[name], isSecret };
  });
}

function ofMachine(env: Environment): Row[] {
  const config = readRegistry(env);
  return (['maxRuns', 'minFreeDiskMb'] as const).map((name) => ({
    name,
    value: config[name],
    source: config[name] === DEFAULT_CONFIG[name] ? undefined : configPath(env),
  }));
}

/** A list that holds a secret becomes one text, since an option and its secret are two of its words. */
function withoutSecrets(value: unknown, secrets: string[]): unknown {
  const text = [value].flat().join(' ');
  const hidden = hideSecretsInProse(text, secrets)
    .replace(WEBHOOK_PATH, HIDDEN)
    .replace(OPTION, (whole, name: string, word: string) =>
      isSecretVariable(name, word) ? `--${name} ${HIDDEN}` : whole,
    );
  if (holdsCredential(hidden)) return HIDDEN;
  return hidden === text ? value : hidden;
}
