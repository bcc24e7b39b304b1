import { existsSync, mkdirSync } from 'node:fs';
import * as z from 'zod';
import { withMutex } from '../locks/mutex.ts';
import { type EditedJson, readEditedJson, writeEditedJson } from '../storage/edited-json.ts';
import { listFolder } from '../storage/files.ts';
import { Refusal } from '../text/errors.ts';
import { familyOf, sameName, USER } from '../workflow/reviewers.ts';
import type { Level } from '../workflow/task.ts';
import { checked, Names, TypedLevel } from './input.ts';
import { agentsFile, boardLock, isBoard, tasksDir } from './layout.ts';

/** The capability that every preset and every ccloop worker has. */
export const ANY_AGENT = 'scheduled-task';
export const USER_MODEL = 'human';

const AgentName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._@:+-]{0,99}$/u, 'a name is letters, digits and . _ @ : + -, with no spaces');
const Fields = z.strictObject({
  caps: Names,
  model_families: Names,
  max_execute_level: TypedLevel,
  max_review_level: TypedLevel,
  /** Models that have a level of their own, for executing and reviewing alike. */
  model_levels: z.record(z.string(), TypedLevel).optional(),
  wake_command: z.string().optional(),
});
/** A field may be spelt like its flag, as `wake-command`. */
const Profile = z.preprocess((typed) => {
  if (typeof typed !== 'object' || !typed || Array.isArray(typed)) return typed;
  const spelt = (key: string) => [key.trim().toLowerCase().replaceAll('-', '_')].find((name) => name in Fields.shape);
  return Object.fromEntries(Object.entries(typed).map(([key, value]) => [spelt(key) ?? key, value]));
}, Fields);
const AgentsFile = z.strictObject({ v: z.literal(1).default(1), agents: z.record(AgentName, Profile) });
type AgentsFile = z.infer<typeof AgentsFile>;

export type Profile = z.infer<typeof Profile>;
export type Agent = Profile & { name: string };

const PRESETS: [name: string, level: Level, families: string[], models?: Profile['model_levels']][] = [
  ['claude', 'L4', ['claude']],
  ['codex', 'L4', ['gpt']],
  ['workbuddy', 'L3', ['deepseek', 'kimi', 'glm', 'minimax']],
  ['trae', 'L2', ['glm']],
  ['antigravity', 'L2', ['gemini']],
  ['qwenwork', 'L2', ['qwen'], { 'Qwen3.8-Max': 'L3' }],
];

export function readAgents(root: string): Agent[] {
  const profiles = { [USER]: standardProfile(USER, 'L4', []), ...readAgentsFile(root).value.agents };
  return Object.entries(profiles).map(([name, profile]) => ({ ...profile, name }));
}

/** Of keys in agents.json that are ignored. */
export function agentWarnings(root: string): string[] {
  const { warnings } = readAgentsFile(root);
  return warnings.length > 0 ? [...warnings, `An agent's keys are ${Object.keys(Fields.shape).join(', ')}.`] : [];
}

export function findAgent(agents: Agent[], name: string): Agent | undefined {
  return agents.find((agent) => sameName(agent.name, name.trim()));
}

export function knownAgent(agents: Agent[], name: string): Agent {
  const agent = findAgent(agents, name);
  if (agent) return agent;
  const known = agents.map((other) => other.name).join(', ');
  throw new Refusal(`${name} is not a registered agent. Use one of ${known}, or run \`ccloop board agents add\`.`);
}

/** Why the agent may not sign with this model. An agent that lists no families may use any. */
export function modelProblem(agent: Agent, model: string): string | undefined {
  if (agent.name === USER) return undefined;
  if (['', 'auto', 'unknown'].includes(model.toLowerCase())) {
    return `--model must name the real model, such as glm-5.2; "${model}" does not`;
  }
  if (model.length > 200 || /\p{Cc}/u.test(model)) return 'a model is named on one line of 200 characters at most';
  const families = agent.model_families;
  if (families.length === 0 || families.some((family) => familyOf(family) === familyOf(model))) return undefined;
  return `${model} is not in ${agent.name}'s model families (${families.join(', ')}) in agents.json`;
}

/** The level that this model has of its own, however its name is spaced. */
export function levelWith(agent: Agent, model: string): Level | undefined {
  const bare = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return Object.entries(agent.model_levels ?? {}).find(([name]) => bare(name) === bare(model))?.[1];
}

/** Stand-ins for the models that the agent may turn up with, where it has not said which. */
export function modelsOf(agent: Agent): string[] {
  return agent.model_families.length > 0 ? agent.model_families : [agent.name];
}

export function standardProfile(name: string, level: Level, families: string[]): Profile {
  const caps = [name.toLowerCase(), ANY_AGENT];
  return { caps, model_families: families, max_execute_level: level, max_review_level: level };
}

/** Adds or changes one agent, and makes the board if need be. */
export async function saveAgent(root: string, name: string, change: (present?: Profile) => unknown): Promise<Agent> {
  checked(AgentName, name, `The agent name ${JSON.stringify(name)}`);
  if (sameName(name, USER)) throw new Refusal(`"${USER}" is the person who runs the board. Choose another name.`);
  return withBoardLock(root, () => {
    const file = readAgentsFile(root).value;
    const [spelling = name, present] = Object.entries(file.agents).find(([known]) => sameName(known, name)) ?? [];
    const profile = checked(Profile, change(present), `The agent ${name}`);
    if (JSON.stringify(profile) !== JSON.stringify(present)) {
      writeEditedJson(agentsFile(root), file, { ...file, agents: { ...file.agents, [spelling]: profile } });
    }
    return { ...profile, name: spelling };
  });
}

/** An empty or missing folder becomes a board here. */
export async function withBoardLock<T>(root: string, work: () => T | Promise<T>): Promise<T> {
  if (!existsSync(tasksDir(root)) && holdsOtherFiles(root)) {
    throw new Refusal(`${root} holds other files and is not a board. Choose an empty or new folder.`);
  }
  mkdirSync(tasksDir(root), { recursive: true });
  return withMutex(boardLock(root), () => {
    if (!existsSync(agentsFile(root))) writeEditedJson(agentsFile(root), {}, presets());
    return work();
  });
}

function holdsOtherFiles(root: string): boolean {
  return listFolder(root).some((name) => !name.startsWith('.')) && !isBoard(root);
}

/** People edit this file, so a bad one is explained and left where it is. */
function readAgentsFile(root: string): EditedJson<AgentsFile> {
  const path = agentsFile(root);
  const file = readEditedJson(path, AgentsFile) ?? { value: presets(), warnings: [] };
  const names = [...new Set([USER, ...Object.keys(file.value.agents)])];
  const twice = names.find((name, index) => names.findIndex((other) => sameName(name, other)) < index);
  if (twice) throw new Refusal(`${path} has ${twice} under two spellings, and letter case does not count. Keep one.`);
  return file;
}

function presets(): AgentsFile {
  const agents = PRESETS.map(([name, level, families, model_levels]) => [
    name,
    { ...standardProfile(name, level, families), model_levels },
  ]);
  return { v: 1, agents: { [USER]: standardProfile(USER, 'L4', []), ...Object.fromEntries(agents) } };
}
