import { join } from 'node:path';
import { CARD } from './layout.ts';
import type { NextStep } from './next.ts';
import type { Signature } from './state.ts';

/** What an agent is woken for. */
export type Errand = Pick<NextStep, 'task' | 'reason'> & { step: NextStep['step'] | 'notify' };

/** Capitals stand for what only the agent can know. */
const BLANKS: Partial<Record<NextStep['action'], string[]>> = {
  submit: ['--output-ref', 'OUTPUT_PATH', '--evidence-ref', 'EVIDENCE'],
  review: ['--result', 'PASS_OR_FAIL', '--issues', 'COUNT'],
};

/** The command that does the job, ready for a shell. Its request id is the same until the task moves. */
export function commandFor(root: string, { task, action }: NextStep, { name, model }: Signature): string {
  const move = action === 'claim' ? ['claim', '--agent', name] : ['transition', '--action', action, '--actor', name];
  const request = ['--request-id', `${name}-${action}-${task.head.seq}`];
  return boardCommand(root, [...move, '--task', task.id, '--model', model, ...request, ...(BLANKS[action] ?? [])]);
}

export function wakePrompt(root: string, { task, reason }: Errand, name: string, model?: string): string {
  const next = ['next', '--agent', name, '--model', model ?? 'MODEL', '--current-task', task.id];
  return [
    `You are ${name} on the ccloop task board, and are called for the task ${task.id}. ${reason}`,
    `Its card is ${join(task.dir, CARD)}.`,
    `For the protocol, run: ${boardCommand(root, ['guide'])}`,
    `For your next command, run this with the real name of your model: ${boardCommand(root, next)}`,
    '',
  ].join('\n');
}

/** For an agent that looks at the board on a schedule of its own. */
export function patrolPrompt(root: string, name: string): string {
  return [
    `You are ${name} on the ccloop task board. On each round:`,
    `1. If you have not read the protocol, run: ${boardCommand(root, ['guide'])}`,
    `2. Run: ${boardCommand(root, ['maintenance', '--apply'])}`,
    `3. Run this with the real name of your model: ${boardCommand(root, ['next', '--agent', name, '--model', 'MODEL'])}`,
    '4. Do the one thing that it gives. If it says idle, stop.',
  ].join('\n');
}

export function boardCommand(root: string, words: string[]): string {
  const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ['ccloop', 'board', ...words, '--board-root', root].map(quoted).join(' ');
}
