import type { Change } from './change.ts';
import type { Delivered } from './delivery.ts';
import type { Stack } from './stack.ts';
import type { FollowUp, PullLink, PullRequest } from './task.ts';

/** What a tracker knows of a task's past, with everything untrusted already left out. */
export interface History {
  /** Changes whenever the task is queued. Claims of another round are void. */
  round: string;
  /** The round in which a person last started the task afresh. ccloop's own requeues keep it. */
  generation: string;
  /** The worker that last won a claim in this round. It alone resumes the task and answers feedback. */
  owner?: string;
  /** The winning claim, or the lease of a task that awaits its reviewer, until it is given up. It may have expired. */
  lease?: { worker: string; op: string; expiresAt: string; login?: string };
  /** As last recorded in this generation. */
  attempts: number;
  expiries: number;
  rejections: number;
  branch?: string;
  commit?: string;
  backup?: string;
  delivery?: Delivered;
  stack?: Stack;
  /** The models that have worked on it. */
  models?: string[];
  /** The last change recorded in this generation, other than the outcome of follow-up issues. */
  latest?: Pick<Change, 'cause' | 'to' | 'summary'> & { at: string };
  /** When its agent last asked a question, and how many it has asked in this generation. */
  askedAt?: string;
  questions?: number;
  /** Whether ccloop set the present `blocked`, and so may lift it. */
  blockedByCcloop: boolean;
  /** The state that a person's `blocked` was added beside. */
  beneathBlock?: 'review' | 'paused';
  /** Who is not trusted, and yet labelled an outsider's task or edited it after it was approved. */
  unapprovedBy?: string;
  /** This generation's pull request, and those of earlier generations. */
  pull?: PullRequest & PullStatus;
  earlierPulls: PullLink[];
  /** What trusted people and trusted bots said, oldest first. Never ccloop's own comments. */
  comments: TaskComment[];
  /** The names by which a comment may address this worker. */
  ownNames?: string[];
  /** How many comments were left out because their authors are not trusted. */
  untrusted: number;
  /** The ids of comments that a finished run, or the creation of follow-up issues, has dealt with; see `receiptsFor`. */
  answered: string[];
  /** The latest report of this generation, and the follow-up issues that it suggests. */
  report?: string;
  proposal?: Proposal;
  timeline: { at: string; text: string }[];
}

export interface PullStatus {
  checks: Checks;
  /** What trusted people's reviews add up to. */
  review?: 'approved' | 'changes-requested';
  /** Whether it was closed only because the branch that it aimed at was deleted. */
  lostBase?: boolean;
}

export const CHECKS = ['none', 'pending', 'passing', 'failing', 'unreadable'] as const;
export type Checks = (typeof CHECKS)[number];

export interface TaskComment {
  /** Unique within the task, and stable. Failing checks have one id for each commit. */
  id: string;
  source: 'comment' | 'review' | 'inline' | 'checks' | 'findings';
  author: string;
  at: string;
  text: string;
  /** The file and line of an inline comment. */
  location?: string;
  /** A bot's words are context, and start nothing. */
  byBot?: boolean;
  /** Whether it is a review that approves. */
  approves?: boolean;
}

export interface Proposal {
  id: string;
  items: FollowUp[];
  /** The numbers, from 1, that are ticked, once a trusted person has added a rocket; else none. */
  approved: number[];
  created: number[];
  /** The ids of the comments made after the report: only those can confirm it. */
  replies: string[];
}
