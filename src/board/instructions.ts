import { join } from 'node:path';
import { CARD } from './layout.ts';
import type { NextStep } from './next.ts';
import type { Signature } from './state.ts';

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

export function wakePrompt(root: string, job: NextStep, name: string): string {
  return [
    `You are ${name} on the ccloop task board, and the task ${job.task.id} is due: ${job.step}. ${job.reason}`,
    `Its card is ${join(job.task.dir, CARD)}.`,
    `For the protocol, run: ${boardCommand(root, ['guide'])}`,
    `For your next command, run this with the real name of your model: ${boardCommand(root, ['next', '--agent', name, '--model', 'MODEL'])}`,
    '',
  ].join('\n');
}

function boardCommand(root: string, words: string[]): string {
  const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ['ccloop', 'board', ...words, '--board-root', root].map(quoted).join(' ');
}
