import { withoutBlocks } from '../../text/blocks.ts';
import type { Task } from '../../workflow/task.ts';
import { stateOf, traitsOf } from './labels.ts';
import type { Issue } from './shapes.ts';

export function nameOf({ number, html_url: url }: Issue): Pick<Task, 'id' | 'ref' | 'url'> {
  return { id: String(number), ref: `#${number}`, url };
}

export function taskOf(issue: Issue): Task | undefined {
  const { title, labels, created_at: createdAt, updated_at: updatedAt } = issue;
  const state = issue.pull_request ? undefined : stateOf(labels);
  const body = issue.body.includes('ccloop:created') ? withoutBlocks(issue.body, 'created') : issue.body;
  return state && { ...nameOf(issue), ...traitsOf(labels), title, body, state, createdAt, updatedAt };
}
