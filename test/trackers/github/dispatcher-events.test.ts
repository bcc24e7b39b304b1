import { expect, test } from 'vitest';
import { readEvent } from '../../../src/trackers/forge/events.ts';

const HIDDEN = '<!-- ai-dispatcher:event {"type":"claim","worker":"a"} -->';

test.for([
  [`a 已领取\n\n${HIDDEN}`, { type: 'claim', worker: 'a' }],
  ['<!-- dispatcher\n{"event":"result","worker_id":"a","pull":12}\n-->', { type: 'result', worker: 'a' }],
  ['{"type":"state","worker":"a","to":"ai-paused"}', { type: 'state', worker: 'a', from: 'running', to: 'paused' }],
  [
    '{"type":"state","worker":"a","state":"blocked"}',
    { type: 'state', worker: 'a', cause: 'blocked', from: 'todo', to: 'blocked' },
  ],
  [`> ${HIDDEN}`, undefined],
  [`\`\`\`\n${HIDDEN}\n\`\`\``, undefined],
  [`${HIDDEN}\n\n<!-- ccloop:reply {"op":"1"} -->`, undefined],
  ['<!-- coverage {"type":"result"} -->', undefined],
])("AI Dispatcher's comment %j is the event %j", ([body, event]) => {
  expect(readEvent(body)).toEqual(event);
});
