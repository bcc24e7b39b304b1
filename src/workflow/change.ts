import * as z from 'zod';
import { Stack } from './stack.ts';
import { FollowUp, Level, PullLink, TaskState } from './task.ts';

/** How a run ended. Recording one of these ends the run's claim. */
export const RESULT_CAUSES = [
  'delivered', // to review, or to verifying
  'answered', // feedback got an answer and no new commit; back to review
  'restacked', // git alone brought in what its parents changed; back to review
  'unresolved', // the agent left its conflicts unresolved; back to review
  'asked', // the agent needs an answer; to question
  'interrupted', // paused with progress, failing tests included
  'postponed', // the account failed, not the task; paused, or back where it was claimed from
  'failed', // stuck, dead letters included
  'paused', // by the operator, who holds it until `unpause`
  'stopped', // by the operator; stuck
  'passed', // the reviewer's verdict; to review
  'rejected', // the reviewer's verdict; paused with the findings, or stuck the second time
  'unverified', // no verdict; still verifying, or to review once ccloop gives up
] as const;

/** What moves a task between runs. */
export const STATE_CAUSES = [
  'blocked',
  'unblocked',
  'expired', // back to todo, or stuck the second time
  'refused', // stuck without a run: two kinds, an outsider's edit, no attempts left
  'waved-through', // verifying to review, because no reviewer is eligible
  'follow-ups', // the state stays
  'retargeted', // it aims at another branch now; the state stays
  'replied', // its question has an answer; to paused
  'corrected', // its running agent has taken up a message; the state stays
  'reopen',
  'waive',
  'pause',
  'unpause',
  'accept', // the operator's own review, where the tracker has one
  'reject',
] as const;

export const AgentIdentity = z.object({ name: z.string(), model: z.string(), level: Level });
export type AgentIdentity = z.infer<typeof AgentIdentity>;

/** What a delivery of commits amounts to. */
export const Work = z.object({
  /** The agent's own summary, in one line. */
  headline: z.string().optional(),
  tests: z.enum(['passed', 'not-run', 'base-fails']).optional(),
});
export type Work = z.infer<typeof Work>;

/** One write to a task. Recording the same `op` twice leaves one comment. */
export const Change = z.object({
  op: z.string(),
  cause: z.enum([...RESULT_CAUSES, ...STATE_CAUSES]),
  /** The round and the state that the change was decided in. If the task has left them, it is void. */
  round: z.string(),
  from: TaskState,
  to: TaskState,
  /** One short sentence. */
  summary: z.string(),
  /** Markdown that follows the summary: links, figures, failing output, findings. */
  text: z.string().optional(),
  /** The agent's reply to the comments in `answered`. The tracker puts it where they were made. */
  answer: z.string().optional(),
  /** A report that passed the quality check, and the follow-up issues that it suggests. */
  report: z.string().optional(),
  followUps: z.array(FollowUp).optional(),
  attempts: z.number().optional(),
  expiries: z.number().optional(),
  rejections: z.number().optional(),
  branch: z.string().optional(),
  commit: z.string().optional(),
  backup: z.string().optional(),
  pull: PullLink.optional(),
  work: Work.optional(),
  /** The model that an author's run worked with, where that is known. */
  model: z.string().optional(),
  stack: Stack.optional(),
  answered: z.array(z.string()).optional(),
  /** For `follow-ups`: which proposal, and the numbers now created. */
  created: z.object({ proposal: z.string(), numbers: z.array(z.number()) }).optional(),
  /** With `to: 'verifying'`: when the task expires unless its owner renews it. */
  holdUntil: z.string().optional(),
});
export type Change = z.infer<typeof Change>;

export function endsClaim(cause: Change['cause']): boolean {
  return RESULT_CAUSES.some((result) => result === cause);
}
