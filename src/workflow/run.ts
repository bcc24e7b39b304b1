import * as z from 'zod';
import { AgentKind, AgentResult, NO_SPEND, Spend, totalSpend } from './agent-result.ts';
import { Change } from './change.ts';
import { Corrections } from './corrections.ts';
import { Conversation, PullProposal, Trigger, Withheld } from './local-state.ts';
import { ModelChoice } from './model-choice.ts';
import { Stack } from './stack.ts';
import { PullLink, TaskState } from './task.ts';
import { TaskKind } from './task-kinds.ts';

export const Role = z.enum(['author', 'reviewer', 'maintenance']);
export type Role = z.infer<typeof Role>;

/**
 * A request that a run end early. `attach` is a pause that publishes nothing; `suspend` pauses the whole instance;
 * `withdraw` means that the task moved on.
 */
export const Interruption = z.object({
  type: z.enum(['pause', 'attach', 'stop', 'suspend', 'withdraw']),
  reason: z.string(),
});
export type Interruption = z.infer<typeof Interruption>;

/** The settings that a run started with and keeps, whichever process finishes it. */
const SettingsSnapshot = z.object({
  /** The branch that the work starts from and aims at. */
  base: z.string(),
  /** The repository's base branch, where `base` is a parent's. */
  root: z.string().optional(),
  timeoutMs: z.number(),
  stallMs: z.number(),
  maxAttempts: z.number(),
  retryDelayMs: z.number(),
  testCommand: z.string().optional(),
  /** Whether a delivery goes to an independent reviewer first. */
  verify: z.boolean(),
});

const Saved = z.object({ id: z.string(), files: z.array(z.string()) });

export const Check = z.object({
  passed: z.boolean(),
  output: z.string(),
  /** The setup command that ran first. */
  setup: z.string().optional(),
  /** Whether it failed in the setup command, before the tests could run. */
  inSetup: z.boolean().optional(),
});
export type Check = z.infer<typeof Check>;

/** What git and the tests say of the work. */
export const Evidence = z.object({
  commit: z.string().optional(),
  /** The subjects of the branch's commits that the base lacks. */
  commits: z.array(z.string()),
  backup: Saved.optional(),
  /** Further backups, of what showed only once the first was cleaned away. */
  sequels: z.array(Saved).optional(),
  /** Files that ccloop would not commit. */
  skipped: z.array(z.string()),
  /** By this run and those before it, since the last delivery. */
  withheld: z.array(Withheld).optional(),
  /** What the agent wrote and git ignores. */
  ignored: z.array(z.string()).optional(),
  /** What else a person should know of the commits. */
  warnings: z.array(z.string()).optional(),
  /** Why nothing may be pushed until the agent has fixed it: a hook's refusal, conflict markers, or lost commits. */
  objection: z
    .object({
      by: z.enum(['commit', 'pre-push', 'markers', 'dropped']),
      output: z.string(),
      refusesBase: z.boolean().optional(),
    })
    .optional(),
  /** The published commit that it replaces, in a rewrite that was asked for. */
  replaces: z.string().optional(),
  /** Whether an update ended without the commit that it was to take in. */
  isUnmerged: z.boolean().optional(),
  /** `failingBase` is the base's commit, if they fail there too. */
  tests: Check.extend({ failingBase: z.string().optional() }).optional(),
  /** Why the run cannot be delivered, whatever its agent did. */
  problem: z.object({ summary: z.string(), text: z.string().optional() }).optional(),
});
export type Evidence = z.infer<typeof Evidence>;

export const Outcome = Change.pick({
  cause: true,
  to: true,
  summary: true,
  text: true,
  answer: true,
  report: true,
  followUps: true,
  attempts: true,
  rejections: true,
  answered: true,
  work: true,
}).extend({
  push: z.boolean().optional(),
  delivery: z.object({ title: z.string(), body: z.string(), onlyIfNew: z.boolean().optional() }).optional(),
  /** For the next run's prompt. */
  briefing: z.string().optional(),
  /** Whether the remote refused its push or its pull request. */
  refused: z.boolean().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** A merge of the base into the task's branch. */
const Update = z.object({
  targetKey: z.string(),
  /** Whether no agent takes part. */
  byGit: z.boolean(),
  /** The base's commit, and the files that conflict with it. Known once the merge has begun. */
  commit: z.string().optional(),
  conflicts: z.array(z.string()).optional(),
});

export const TaskName = z.object({ id: z.string(), ref: z.string(), title: z.string(), url: z.string().optional() });

/** What a run may have in any phase. */
const RunFields = z.object({
  id: z.string(),
  task: TaskName,
  kind: TaskKind,
  role: Role,
  trigger: Trigger,
  from: TaskState,
  life: z.string(),
  round: z.string(),
  attempt: z.number(),
  expiries: z.number(),
  rejections: z.number(),
  terms: SettingsSnapshot,
  startedAt: z.string(),
  expiresAt: z.string(),
  /** Whether its task has been told that it cannot go on. */
  announced: z.boolean().optional(),
  /** With the model and the effort that the task asks for, if it does. */
  agent: ModelChoice.extend({ kind: AgentKind, account: z.string() }).optional(),
  resumes: Conversation.optional(),
  /** How many more questions its agent may ask, and the one that it ended with. */
  questionsLeft: z.number().optional(),
  question: z.string().optional(),
  /** Its agent's conversation, as soon as the agent names it. */
  session: z.string().optional(),
  corrections: Corrections.optional(),
  /** How many events in its log came from earlier starts of its agent. */
  staleEvents: z.number().optional(),
  /** Where the work lies, and the commit that it began at. */
  place: z.object({ dir: z.string(), commit: z.string() }).optional(),
  /** On the resume of a follow-up, the commit that was in review when that began. */
  reviewed: z.string().optional(),
  branch: z.string().optional(),
  pull: PullLink.optional(),
  earlierPulls: z.array(PullLink),
  /** The pull request's text, as earlier runs proposed it. */
  proposal: PullProposal.optional(),
  /** The repository's pull request template. */
  template: z.string().optional(),
  stack: Stack.optional(),
  update: Update.optional(),
  /** Whether a trusted person asked for the branch's commits to be rewritten. */
  mayRewrite: z.boolean().optional(),
  strategy: z.enum(['merge', 'rebase']).optional(),
  /** The comments that went into the prompt. */
  remarks: z.array(z.string()),
  /** Those that the agent posted itself. */
  ownRemarks: z.array(z.string()).optional(),
  /** The follow-up issues that the task's report suggested before this run. */
  suggested: z.array(z.object({ title: z.string(), created: z.boolean() })).optional(),
  /** Set once a merge of its pull request has closed the task, which does not call the run off. */
  closedByMerge: z.boolean().optional(),
  /** How many times in a row its present phase has failed. */
  failures: z.number().optional(),
  /** What the summaries of its references used. */
  summaries: Spend.optional(),
  /** What its agent has used, while that still runs. */
  spendSoFar: Spend.optional(),
  /** When its agent's spend was added to its account's. */
  chargedAt: z.string().optional(),
  ending: AgentResult.optional(),
  evidence: Evidence,
  outcome: Outcome.optional(),
  /** Why it recorded no result. */
  withdrawn: z.string().optional(),
  endedAt: z.string().optional(),
});
export type RunFields = z.infer<typeof RunFields>;

/**
 * One claim's whole story: `runs/<id>.json`. Its id is the operation id of its claim. Each phase is one step that may be
 * repeated after a crash, and names the fields that it cannot do without.
 */
export const Run = z.discriminatedUnion('phase', [
  inPhase('claiming'),
  inPhase('launching'),
  inPhase('running').required({ agent: true, place: true }),
  inPhase('gathering'),
  inPhase('syncing'),
  inPhase('testing').required({ place: true }),
  inPhase('judging'),
  inPhase('publishing').required({ outcome: true }),
  inPhase('recording').required({ outcome: true }),
  inPhase('withdrawing').required({ withdrawn: true }),
  inPhase('done').required({ endedAt: true }),
]);
export type Run = z.infer<typeof Run>;
export type Phase = Run['phase'];
export type RunIn<P extends Phase> = Extract<Run, { phase: P }>;

/** A run whose outcome is to be pushed. */
export const RunWithCommit = RunFields.extend({ evidence: Evidence.required({ commit: true }) }).required({
  branch: true,
  place: true,
});

function inPhase<P extends string>(phase: P) {
  return RunFields.extend({ phase: z.literal(phase) });
}

export function spendOf(run: Run): Spend {
  const spends = [run.ending?.spend ?? run.spendSoFar, run.summaries, run.corrections?.spend];
  return totalSpend(spends.map((spend) => spend ?? NO_SPEND));
}

/** The state that the task is in for as long as the run's claim holds. */
export function stateDuring(run: Run): TaskState {
  return run.role === 'reviewer' ? 'verifying' : 'running';
}

export function wantsAccount(run: Run): boolean {
  return run.agent !== undefined && ['claiming', 'launching', 'running'].includes(run.phase);
}

/** Whether its present phase fails for a cause that waiting has not fixed. */
export function failsRepeatedly({ failures = 0 }: Run): boolean {
  return failures >= 3;
}

export function usesWorkspace(run: Run): boolean {
  return !['publishing', 'recording', 'done'].includes(run.phase);
}

/** Whether the tests fail, and the base is not to blame. */
export function failsByItself({ tests }: Evidence): boolean {
  return tests?.passed === false && !tests.failingBase;
}
