// Writes tasks in the file format of ai-task-board.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint, sha256 } from '../../src/ledger/chain.ts';

const AT = '2026-08-12T10:00:00.123456+08:00';
const LEASE = '2099-01-01T08:00:00+08:00';

export const CLAIM = [
  'claim',
  'workbuddy',
  { status: 'claimed', executor: 'workbuddy', executor_model: 'glm-5', lease_expires_at: LEASE },
];
export const SUBMIT = [
  'submit',
  'workbuddy',
  {
    status: 'awaiting_review',
    lease_expires_at: null,
    submission_outputs: ['output/a.txt'],
    submission_evidence: ['ls'],
  },
];
export const reviewed = (review_result, status, review_round = 1) => [
  'review',
  'trae',
  { status, review_result, review_round },
];

/** Each move is an action, its actor, and what it changes in the status. */
export function originalTask(root, id, moves = [], { body = '写一份报告。', ...fields } = {}) {
  const dir = join(root, 'tasks', id);
  mkdirSync(join(dir, 'output'), { recursive: true });
  const contract = {
    schema: 'qualified-task/v1',
    task_id: id,
    acceptance: [{ id: 'A1', criterion: '可读' }],
    outputs: [{ id: 'O1', description: 'output/a.txt' }],
    evidence: [{ id: 'E1', requirement: 'ls' }],
  };
  const card = `---\nid: ${id}\ncontract_fingerprint: ${fingerprint(contract)}\n---\n\n# 任务 ${id}\n\n${body}\n`;
  let status = {
    ...{ contract_version: 3, id, status: 'open', complexity: 'L2', required_caps: ['scheduled-task'], work_key: id },
    ...{ executor: null, created_by: 'trae', created_at: AT, delivery: 'return_result', review_result: null },
    ...{ contract_fingerprint: fingerprint(contract), card_hash: sha256(card).slice(0, 16), ...fields },
  };
  const events = [];
  for (const [action, actor, changes] of [['create', 'trae', {}], ...moves]) {
    status = { ...status, ...changes };
    const seq = events.length + 1;
    const event = {
      ...{ schema: 'board-event/v1', seq, action, actor, actor_model: 'glm-5', at: AT, request_id: `req-${seq}` },
      ...{ to_status: status.status, after_state: status, prev_event_hash: events.at(-1)?.event_hash ?? null },
    };
    events.push({ ...event, event_hash: fingerprint(event) });
  }
  const write = (name, text) => writeFileSync(join(dir, name), text);
  write('card.md', card);
  write('contract.json', JSON.stringify(contract));
  write('status.json', JSON.stringify(status));
  write('events.jsonl', events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  write('output/a.txt', '你好\n');
  return { dir, status, events, write };
}
