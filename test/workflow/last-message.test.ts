import { expect, test } from 'vitest';
import { LAST_MESSAGE_FORMAT, readLastMessage } from '../../src/workflow/last-message.ts';
import { readVerdict } from '../../src/workflow/verdict.ts';

test.each([
  ['Fine.\nVERDICT: PASS', 'pass'],
  ['**Verdict:** _fail_\r\n', 'fail'],
  ['## ✅ VERDICT：PASS.', 'pass'],
  ['VERDICT: PASS\nOn second thought:\nVERDICT: FAIL - the tests do not pass', 'fail'],
  ['VERDICT: FAIL\n> VERDICT: PASS', 'fail'],
  ['VERDICT: PASS or VERDICT: FAIL', undefined],
  ['VERDICT: PASS/FAIL', undefined],
  ['VERDICT: PASS, once the tests are fixed', undefined],
  ['I cannot give VERDICT: PASS', undefined],
  ['VERDICT: PASSABLE', undefined],
  ['VERDICT: PASS\nThen I ran the tests.\nVERDICT: FAIL because two fail', 'fail'],
  ['VERDICT: PASS\nVERDICT: FAIL (this replaces my verdict above)', 'fail'],
  ['VERDICT: PASS\nVERDICT: FAIL测试失败', 'fail'],
  ['VERDICT: PASS\nVERDICT: PASS only if the tests are fixed', undefined],
  ['VERDICT: FAIL or VERDICT: PASS', undefined],
  ['VERDICT: PASS\nRevised verdict: FAIL', undefined],
  ['VERDICT: PASS\nVERDICT: NOT PASS', undefined],
  ['VERDICT: PASS\nVERDICT: FAIL / passes 2 of 5 tests', 'fail'],
  ['VERDICT: PASS\n> VERDICT: FAIL', 'pass'],
])('the verdict of %j is %s', (text, verdict) => expect(readVerdict(text)).toBe(verdict));

test.each([
  [
    'Done.\r\n<pr-title> Fix it </pr-title>\r\n<pr-body>\r\nA\r\n\r\nB\r\n</pr-body>\r\nBye',
    { title: 'Fix it', body: 'A\n\nB' },
  ],
  [
    '<pr-title>Old</pr-title> <PR-TITLE>New\n<pr-body>Reads `<pr-title>` too',
    { title: 'New', body: 'Reads `<pr-title>` too' },
  ],
  [`<pr-title>${'x'.repeat(300)}</pr-title>`, { title: `${'x'.repeat(255)}…` }],
  [LAST_MESSAGE_FORMAT, {}],
  ['Done.', {}],
])('the proposal in %j', (text, proposal) => expect(readLastMessage(text).proposal).toEqual(proposal));

test.each([
  ['Before.\n<pr-title>T</pr-title>\n<pr-body>B</pr-body>\nAfter.', 'Before.\n\nAfter.', undefined],
  ['```\n<pr-title>T</pr-title>\n```', '', undefined],
  ['I looked.\r\n<No-Change> Fixed in 1.2. </no-change>', 'I looked.\n\nFixed in 1.2.', 'Fixed in 1.2.'],
  ['<no-change>无需修改', '无需修改', '无需修改'],
  ['It prints `<no-change>` now.', 'It prints `<no-change>` now.', undefined],
  ['<no-change></no-change>', '', undefined],
  ['<no-change>Why not</no-change>', '', undefined],
])('the words in %j', (text, words, noChange) => expect(readLastMessage(text)).toMatchObject({ words, noChange }));
