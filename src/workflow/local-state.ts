import * as z from 'zod';
import { AgentKind, AgentResult, SessionTotals } from './agent-result.ts';
import type { History } from './history.ts';

/** What started a line of work. A pause keeps it, so that the resumed run is judged as the first would have been. */
export const Trigger = z.enum(['task', 'feedback', 'checks', 'update']);
export type Trigger = z.infer<typeof Trigger>;

export const Conversation = z.object({
  id: z.string(),
  agent: AgentKind,
  account: z.string(),
  totals: SessionTotals.optional(),
});

/** Files that ccloop took out of the commits of one run. */
export const Withheld = z.object({ files: z.array(z.string()), backup: z.string().optional() });
export type Withheld = z.infer<typeof Withheld>;

export const PullProposal = z.object({ title: z.string().optional(), body: z.string().optional() });
export type PullProposal = z.infer<typeof PullProposal>;

/** What only this worker knows of a task, between its runs. */
export const LocalState = z.object({
  life: z.string(),
  round: z.string(),
  attempts: z.number(),
  trigger: Trigger,
  /** The last run that was begun here, by which its claim is known if its record is lost. */
  run: z.string().optional(),
  branch: z.string().optional(),
  /** The commit that was in review when the present follow-up began. */
  reviewed: z.string().optional(),
  conversation: Conversation.optional(),
  /** Uncommitted work that the next run gets back. */
  backup: z.string().optional(),
  /** What the next run is told of the last. */
  briefing: z.string().optional(),
  /** The question that the next run is to get the answer to, and the comments that the asking run had seen. */
  question: z.object({ text: z.string(), seen: z.array(z.string()) }).optional(),
  /** Whether a person has worked in its folder since the last delivery. */
  wasAttached: z.boolean().optional(),
  /** Since the last delivery. */
  withheld: z.array(Withheld).optional(),
  /** The last title and the last body that any run proposed. */
  proposal: PullProposal.optional(),
  /** Whether the last delivery builds on a base whose tests fail, so that failing checks are not its fault. */
  baseFails: z.boolean().optional(),
  /** Whether the branch has commits that the remote or a hook refused. */
  stranded: z.boolean().optional(),
  /** Work that needs delivering, and no agent: its push or pull request was refused, or a person has finished it. */
  unpushed: z.object({ ending: AgentResult, remarks: z.array(z.string()) }).optional(),
  /** Whether a report of this worker has suggested follow-up issues. */
  suggested: z.boolean().optional(),
  /** The last try at bringing its branch up to date, and the `targetKey` that it was for. */
  updateTried: z.object({ targetKey: z.string(), by: z.enum(['git', 'agent']) }).optional(),
  /** The lines of output that show why its last run failed. */
  causeLines: z.array(z.string()).optional(),
  delay: z.object({ until: z.string(), reason: z.string() }).optional(),
  /** Reviewer's runs in a row that gave no verdict. */
  verdictless: z.number(),
  followUps: z.array(z.object({ run: z.string(), day: z.string() })),
});
export type LocalState = z.infer<typeof LocalState>;

/** The memory that still applies, given what people and other workers have done to the task since. */
export function recall(stored: LocalState | undefined, history: History): LocalState {
  const { generation: life, round, attempts, branch } = history;
  if (stored?.life !== life) return { ...blankLocalState({ life, round }), attempts, branch };
  if (history.latest?.cause === 'unpause') return { ...stored, round, attempts: 0, delay: undefined };
  if (stored.round !== round) return { ...stored, round, attempts, branch: branch ?? stored.branch, delay: undefined };
  return stored;
}

/** A merged pull request's branch is done with, unless it has commits that never reached the pull request. */
export function needsNewBranch({ branch, stranded }: LocalState, { pull }: History): boolean {
  return pull?.state === 'merged' && pull.branch === branch && !stranded;
}

export function blankLocalState({ life, round }: { life: string; round: string }): LocalState {
  return { life, round, attempts: 0, trigger: 'task', verdictless: 0, followUps: [] };
}
