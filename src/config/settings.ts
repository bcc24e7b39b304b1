import { join } from 'node:path';
import { withheldNames } from '../agents/environment.ts';
import { type ModelRoutes, modelRoutes } from '../agents/model-routes.ts';
import type { Environment } from '../processes/spawn.ts';
import { readLossyText, readText } from '../storage/files.ts';
import { expandTilde } from '../storage/home.ts';
import { messageOf } from '../text/errors.ts';
import { trackerOf } from '../trackers/registry.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import { kindOfCommand } from './command-words.ts';
import { readDefaults } from './defaults.ts';
import { displacedWarnings } from './displaced-warnings.ts';
import { isHelper, keptVariableWarning, namesUsedIn, withEarlierLines } from './earlier-lines.ts';
import { type Assignment, blaming, isOneWord, readAssignments, withoutQuotes } from './env-file.ts';
import { OPTIONS, type OptionValues, optionName, POLICY_OPTIONS } from './options.ts';
import { readRegistry } from './registry.ts';
import { belongsToAnotherProgram, unknownKeyWarning } from './unknown-keys.ts';
import { runsCommand, splitList } from './value-types.ts';
import { expandVariables, isOneReference } from './variables.ts';

export const POLICY_FILES = ['.ccloop-policy.env', '.ai-dispatcher-policy.env'] as const;
export const ACCOUNT_FILE = '.claude-account';
/** In the state dir: the user's own untracked policy, kept from git. */
export const SAVED_POLICY = 'saved-policy.env';
export const DEFAULT_ACCOUNT = 'default';
const MAX_WARNINGS = 20;

export type Settings = OptionValues & {
  readonly AGENT_KIND: AgentKind;
  readonly REVIEWER_KIND: AgentKind;
  readonly REVIEWER_ID: string;
  readonly CLAUDE_ACCOUNT: string[];
  readonly REVIEWER_ACCOUNT: string[];
  readonly MODEL_ROUTES: ModelRoutes;
};

export interface LoadedSettings {
  settings: Settings;
  warnings: string[];
  /** The variables in `.env` that belong to other programs. */
  extraEnv: Environment;
  /** The file, and the line, of each setting and each of those variables. One that has its default is absent. */
  sources: Record<string, string | undefined>;
}

export interface PolicyText {
  name: string;
  text: string;
}

/** An assignment, with the variables that it can name: the environment's and those of the lines above it. */
type Scoped = Assignment & { variables: Environment; inPolicy?: boolean };

/**
 * Reads an instance's `.env` over its project's policy, that over the user's own policy if it displaced one, and all
 * over `defaults.env`. What it throws names the file, the line and the key.
 */
export function loadSettings(
  stateDir: string,
  env: Environment,
  policy?: PolicyText,
  displaced?: PolicyText,
): LoadedSettings {
  const file = join(stateDir, '.env');
  const text = readLossyText(file);
  if (text === undefined) throw new Error(`${file} is missing. Run: ccloop init --state-dir ${stateDir}`);
  return parseSettings(stateDir, text, env, policy, displaced);
}

/** As `loadSettings`, for a `.env` that is not written yet. */
export function parseSettings(
  stateDir: string,
  text: string,
  env: Environment,
  policy?: PolicyText,
  displaced?: PolicyText,
): LoadedSettings {
  const { assignments: defaultLines, warnings: defaultWarnings } = readDefaults(env);
  const defaults = inScope(defaultLines, env);
  const machine = inScope(readAssignments(join(stateDir, '.env'), text), defaults.variables);
  const read = (file?: PolicyText): Scoped[] =>
    inScope(file ? readAssignments(file.name, file.text) : [], machine.variables).assignments.map((assignment) => ({
      ...assignment,
      inPolicy: true,
    }));
  const [own, project] = [read(displaced), read(policy)];
  const layers = { displaced: own.filter(counts), project: project.filter(counts), machine: machine.assignments };
  const accountKeys = accountKeyNames(env);
  const all = [...defaults.assignments, ...own, ...project, ...machine.assignments];
  const lines = withEarlierLines(all, accountKeys).filter(counts);
  // A setting has up to two names, and under either it replaces the default.
  const [shared, specific] = [lines.slice(0, defaultLines.length), lines.slice(defaultLines.length)];
  const isSpecific = (name: string) => specific.some(({ key }) => optionName(key) === name);
  const inForce = [...shared.filter(({ key }) => !isSpecific(optionName(key))), ...specific];
  const last = new Map(inForce.map((assignment) => [assignment.key.toUpperCase(), assignment]));
  const { values, sources } = readValues(last, stateDir, env);

  const others = [...defaults.assignments, ...machine.assignments].filter(({ key }) => !(optionName(key) in OPTIONS));
  const named = [...values.AGENT_ENV_PASS, ...accountKeys];
  const isPassed = ({ key }: Assignment) => belongsToAnotherProgram(key) || named.includes(key);
  const passed = others.filter(isPassed);
  const used = namesUsedIn(all);
  const ignored = [...others.filter((line) => !isPassed(line)), ...project.filter((line) => !counts(line))].filter(
    (line) => !(used.has(line.key) && isHelper(line)),
  );
  const extraEnv = Object.fromEntries(passed.map(({ key }) => [key, machine.variables[key]]));
  const routes = modelRoutes(env, extraEnv, accountKeys);
  const withheld = withheldNames(extraEnv, [...named, ...Object.values(routes).flatMap(({ variables }) => variables)]);
  const isNamed = Boolean(values.CLAUDE_ACCOUNT?.length);
  const inFile = isNamed && isSpecific('CLAUDE_ACCOUNT') ? undefined : findAccountFile([values.WORKDIR, stateDir]);
  // init writes `default` there when nobody chose an account.
  const accountFile = isNamed && inFile?.names.join() === DEFAULT_ACCOUNT ? undefined : inFile;
  return {
    settings: { ...withDerivedDefaults(values, accountFile?.names, stateDir), MODEL_ROUTES: routes },
    warnings: [
      ...defaultWarnings,
      ...displacedWarnings(layers, join(stateDir, '.env')),
      ...ignored.slice(0, MAX_WARNINGS).map(({ place, key, inPolicy }) => `${place}: ${whyIgnored(key, inPolicy)}`),
      ...[...last.values()].flatMap(keptVariableWarning),
      ...passed.flatMap(unfilledWarning),
      ...passed.filter(({ key }) => withheld.includes(key)).map(withheldWarning),
    ].slice(0, MAX_WARNINGS),
    extraEnv,
    sources: {
      ...Object.fromEntries(passed.map(({ key, place }) => [key, place])),
      ...sources,
      ...(accountFile && { CLAUDE_ACCOUNT: accountFile.path }),
    },
  };
}

/** Where notifications go, read from a `.env` whose other lines may be wrong. */
export function readNotifySettings(stateDir: string, env: Environment) {
  const file = join(stateDir, '.env');
  const { assignments, variables } = inScope(
    [...readableDefaults(env), ...readAssignments(file, readLossyText(file) ?? '')],
    env,
  );
  const read = (name: string): string | undefined => {
    const line = assignments.findLast(({ key }) => optionName(key) === name);
    const value =
      line?.value.trim() && blaming(line, () => OPTIONS[name]?.type(line.value, { ...line, folder: stateDir }));
    return value ? String(value) : undefined;
  };
  const settings = { NOTIFY_COMMAND: read('NOTIFY_COMMAND'), NOTIFY_WEBHOOK_URL: read('NOTIFY_WEBHOOK_URL') };
  return { settings, variables };
}

/** A bad `defaults.env` may be the very thing to tell of. */
function readableDefaults(env: Environment): Assignment[] {
  try {
    return readDefaults(env).assignments;
  } catch {
    return [];
  }
}

/** A policy cannot set what belongs to the machine. */
function counts({ key, inPolicy }: Scoped): boolean {
  return !inPolicy || optionName(key) in POLICY_OPTIONS;
}

function inScope(assignments: Assignment[], env: Environment): { assignments: Scoped[]; variables: Environment } {
  const variables = { ...env };
  const scoped = assignments.map((assignment) => {
    const { key, literal, bare } = assignment;
    const value = bare && isOneWord(assignment.value) ? withoutQuotes(assignment.value) : assignment.value;
    const visible = ['HOME', ...(value.match(/\w+/g) ?? [])].filter((name) => Object.hasOwn(variables, name));
    const scope = Object.fromEntries(visible.map((name) => [name, variables[name]]));
    variables[key] = literal ? value : blaming(assignment, () => expandTilde(expandVariables(value, scope), scope));
    return { ...assignment, variables: scope };
  });
  return { assignments: scoped, variables };
}

function readValues(
  last: Map<string, Scoped>,
  stateDir: string,
  env: Environment,
): { values: OptionValues; sources: LoadedSettings['sources'] } {
  const sources: LoadedSettings['sources'] = {};
  const values: Record<string, unknown> = {};
  for (const [name, { type, required, alias, default: fallback }] of Object.entries(OPTIONS)) {
    const folder = name in POLICY_OPTIONS ? String(values.WORKDIR) : stateDir;
    for (const key of alias ? [name, alias] : [name]) {
      const written = last.get(key);
      if (written?.value.trim()) values[name] ??= blaming(written, () => type(written.value, { ...written, folder }));
      if (values[name] !== undefined) sources[name] ??= written?.place;
    }
    values[name] ??= fallback === undefined ? undefined : type(fallback, { variables: env, literal: true, folder });
    if (required && values[name] === undefined) throw new Error(`${join(stateDir, '.env')}: ${name} must be set.`);
  }
  try {
    trackerOf(values);
  } catch (error) {
    throw new Error(`${join(stateDir, '.env')}: ${messageOf(error)}.`);
  }
  return { values: values as OptionValues, sources };
}

function withDerivedDefaults(
  values: OptionValues,
  accountsInFile: string[] | undefined,
  stateDir: string,
): Omit<Settings, 'MODEL_ROUTES'> {
  const accounts = accountsInFile ?? (values.CLAUDE_ACCOUNT?.length ? values.CLAUDE_ACCOUNT : [DEFAULT_ACCOUNT]);
  if (values.REVIEWER_ID === values.WORKER_ID) {
    throw new Error(`${join(stateDir, '.env')}: REVIEWER_ID must differ from WORKER_ID. Nobody passes their own work.`);
  }
  return {
    ...values,
    AGENT_KIND: values.AGENT_KIND ?? kindOfCommand(values.CLAUDE_CMD),
    REVIEWER_KIND: values.REVIEWER_KIND ?? kindOfCommand(values.REVIEWER_CMD ?? []),
    REVIEWER_ID: values.REVIEWER_ID ?? `${values.WORKER_ID}-reviewer`,
    CLAUDE_ACCOUNT: accounts,
    REVIEWER_ACCOUNT: values.REVIEWER_ACCOUNT?.length ? values.REVIEWER_ACCOUNT : accounts,
  };
}

function findAccountFile(folders: string[]): { path: string; names: string[] } | undefined {
  for (const folder of folders) {
    const names = readAccountFile(folder);
    if (names) return { path: join(folder, ACCOUNT_FILE), names };
  }
  return undefined;
}

export function readAccountFile(folder: string): string[] | undefined {
  const text = readText(join(folder, ACCOUNT_FILE)) ?? '';
  const names = splitList(text.replace(/(?<!\S)#.*/g, '').replaceAll('\r', '\n'));
  return names.length > 0 ? names : undefined;
}

function accountKeyNames(env: Environment): string[] {
  try {
    return Object.values(readRegistry(env).accounts).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
  } catch {
    // Whoever reads the registry for its own sake reports it. It must not make every `.env` look bad too.
    return [];
  }
}

/** Another program's variable is not ccloop's to refuse, but one that a shell would have filled in is worth a word. */
function unfilledWarning({ place, key, value, literal, variables }: Scoped): string[] {
  if (literal) return [];
  const handedOn = `${place}: ${key} is handed on as written`;
  if (runsCommand(value)) return [`${handedOn}, since this file is never executed.`];
  const isUnset = isOneReference(value) && expandVariables(value, variables) === value;
  return isUnset ? [`${handedOn}, since ${value} is not set.`] : [];
}

function withheldWarning({ place, key }: Assignment): string {
  return `${place}: ${key} looks secret, so agents, setup and tests do not get it. If they should, name it in AGENT_ENV_PASS.`;
}

function whyIgnored(key: string, inPolicy?: boolean): string {
  if (!inPolicy) return unknownKeyWarning(key, ' To hand it to the agent, name it in AGENT_ENV_PASS.');
  const ofMachine = optionName(key) in OPTIONS || belongsToAnotherProgram(key);
  return ofMachine ? `${key} is ignored in a policy. It belongs in the instance's .env.` : unknownKeyWarning(key);
}
