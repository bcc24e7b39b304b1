import { describe, expect, test } from 'vitest';
import { splitMarkdown } from '../../src/text/split.ts';
import { plainText } from '../../src/text/terminal-text.ts';
import { attachmentUrls, mentionedNumbers } from '../../src/trackers/forge/mentions.ts';
import { uploads } from '../../src/trackers/github/uploads.ts';
import { LAST_MESSAGE_FORMAT, readLastMessage } from '../../src/workflow/last-message.ts';
import { readVerdict } from '../../src/workflow/verdict.ts';

test.each([
  ['\x1b[2J\x1b[1;31mred\x1b[0m\r\n\t中文 👩‍💻', 'red\n\t中文 👩‍💻'],
  ['\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07', 'link'],
  ['a\x1b]0;never ended\nb', 'a\nb'],
  ['\x1bPq#0\x1b\\\x1b(B\x1bc\x9b2Ja\x00\x08\x7f\u202eb\x1b', 'ab'],
])('the plain text of %j is %j', (text, plain) => expect(plainText(text)).toBe(plain));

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

describe('splitting', () => {
  test('keeps paragraphs, code and the hidden block whole', () => {
    const pieces = [
      '第一段\n'.repeat(9).trim(),
      '```js\na\n\nb\n```',
      `<!-- ccloop:follow-ups [\n\n${'1,'.repeat(5)}] -->`,
    ];
    expect(splitMarkdown(pieces.join('\n\n'), 45)).toEqual(pieces);
  });

  test('closes and reopens a code block that is too long', () => {
    expect(splitMarkdown('```js\none\ntwo\nthree\n```', 18)).toEqual(['```js\none\ntwo\n```', '```js\nthree\n```']);
  });

  test('never cuts through an emoji', () => {
    expect(splitMarkdown('😀'.repeat(5), 5)).toEqual(['😀😀', '😀😀', '😀']);
  });
});

test.each([
  ['参考issue#728，见PR#95', [728, 95]],
  ['#12/#13', [12, 13]],
  ['https://github.com/o/r/issues/1,https://github.com/o/r/pull/2;#3', [1, 2, 3]],
  ['参考https://github.com/o/r/issues/728的做法，和“https://github.com/o/r/pull/7”', [728, 7]],
  ['page#12, &#39; a/#4 other/repo#5 https://github.com/o/r/issues/7x', []],
])('%j refers to %j', (text, numbers) => expect(mentionedNumbers(text, 'o/r', ['github.com'])).toEqual(numbers));

test('an upload’s address ends where Chinese prose begins', () => {
  const url = 'https://github.com/user-attachments/assets/693a91f6-7aaa';
  expect(attachmentUrls(`截图${url}里有报错`, ['github.com'], uploads)).toEqual([url]);
});
