import * as z from 'zod';

/** What a task ends in. A sync brings a pull request up to date with its base, and runs no agent. */
export type Deliverable = 'commits' | 'report' | 'sync';

interface KindRow {
  delivers: Deliverable;
  /** The description of its label, `ai-task:<name>`. */
  label: string;
  /** What the agent is told first. How to deliver is added to it. */
  instructions: string;
  /** Other names that a report's list of follow-up issues may give it. */
  aliases: string[];
  /** How a reply may ask for the follow-up issues of this kind, in lower case, where its name is not enough. */
  inReplies?: RegExp;
}

const ROWS = {
  code: {
    delivers: 'commits',
    label: 'Ends in a pull request (the default)',
    instructions: `This is a code task. Make the change on the branch that is checked out, test it, and commit it there. Do not switch branches, or rewrite commits that were there before you started. Leave no scratch files. If git cannot commit here, leave your edits in place and ccloop commits them.`,
    aliases: ['代码', '代码修复', '修复'],
    inReplies: /代码(?:修复|类)?|code(?: fix(?:es)?)?\b/,
  },
  test: {
    delivers: 'report',
    label: 'Ends in a test report',
    instructions: `This is a test task. Carry out the checks that it asks for, and fix nothing. Report the conclusion; what you ran and where; each result with its evidence; what you could not check; and the risks that remain.`,
    aliases: ['tests', '测试'],
    inReplies: /测试类?|tests?\b/,
  },
  investigate: {
    delivers: 'report',
    label: 'Ends in a report',
    instructions: `This is an investigation. Change no code. Report: the goal as you understand it; known facts; missing information; risks and limits; options; a recommendation; a suggested split of the work; next steps.

Add a small Mermaid diagram where it helps; use only letters, digits and underscores in node ids, and no ASCII double quotes inside node or edge text. For payment, law, policy, prices, platform terms or anything dated, give the official URL, the date of access and what you found there, or mark the point "unverified" (未核验).`,
    aliases: ['investigation', 'research', '调研', '调查'],
    inReplies: /调研类?|调查类?|investigat(?:e|ions?)\b/,
  },
  maintain: {
    delivers: 'sync',
    label: 'Syncs a pull request with its base; no agent',
    instructions: '',
    aliases: ['maintenance', '维护'],
  },
} satisfies Record<string, KindRow>;

export type TaskKind = keyof typeof ROWS;
export const TASK_KINDS: Record<TaskKind, KindRow> = ROWS;
export const KINDS = Object.keys(ROWS) as TaskKind[];
export const TaskKind = z.enum(KINDS);

export const DEFAULT_KIND: TaskKind = 'code';
/** Those that an agent works on. Only they can stand on a board, or be suggested by a report. */
export const AGENT_TASK_KINDS = KINDS.filter((kind) => !delivers(kind, 'sync'));

export function delivers(kind: TaskKind, deliverable: Deliverable): boolean {
  return TASK_KINDS[kind].delivers === deliverable;
}
