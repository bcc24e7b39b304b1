import { expect, test } from 'vitest';
import { agentOf } from '../../src/agents/registry.ts';

const reply = (block, more) => ({ type: 'assistant', message: { content: [block] }, ...more });
const say = (text, more) => reply({ type: 'text', text }, more);
const TOOL = [
  reply({ type: 'tool_use', name: 'Skill' }),
  { type: 'user', message: { content: [{ type: 'tool_result' }] } },
];
const HOOK = { type: 'user', message: { content: [{ type: 'text', text: 'Stop hook feedback:\nCheck again.' }] } };
const result = (text) => ({ type: 'result', subtype: 'success', result: text });
const end = (text) => [say(text), result(text)];
const IN_SUBAGENT = { parent_tool_use_id: 'toolu_1' };
const REPORT = '## Conclusion\n\nThe cache is never cleared.';

test.each([
  ['a Stop hook asks for another turn', [say(REPORT), HOOK, ...end('Fine.')], `${REPORT}\n\nFine.`],
  ['that turn uses tools', [say(REPORT), HOOK, say('Looking.'), ...TOOL, ...end('Fine.')], `${REPORT}\n\nFine.`],
  ['the hook asks twice', [say(REPORT), HOOK, say('Fine.'), HOOK, ...end('Fine.')], `${REPORT}\n\nFine.`],
  ['that turn says nothing', [say(REPORT), HOOK, ...end('')], REPORT],
  ['that turn is cut short', [say(REPORT), HOOK, say('Looking.')], `${REPORT}\n\nLooking.`],
  [
    'that turn writes it anew',
    [say(REPORT), HOOK, ...end('## Conclusion\n\nThe cache is cleared too late.')],
    '## Conclusion\n\nThe cache is cleared too late.',
  ],
  [
    'that turn adds a note under the same heading',
    [say(REPORT), HOOK, ...end('## Conclusion\n\nSame.')],
    `${REPORT}\n\n## Conclusion\n\nSame.`,
  ],
  ['a background task ends', [...end(REPORT), ...end('Fine.')], `${REPORT}\n\nFine.`],
  ['a skill is loaded on the way', [say('Looking.'), ...TOOL, HOOK, ...end(REPORT)], REPORT],
  ['a subagent is made to go on', [say('Mine.', IN_SUBAGENT), { ...HOOK, ...IN_SUBAGENT }, ...end(REPORT)], REPORT],
])('the final text when %s', (_, events, text) => {
  const reader = agentOf('claude').reader();
  for (const event of events) reader.read(JSON.stringify(event));
  expect(reader.result({ code: 0, stderr: '', at: 0 }).text).toBe(text);
});
