import fc from 'fast-check';
import { expect, test } from 'vitest';
import { closeFence, findBlocks, renderBlock } from '../../src/text/blocks.ts';
import { piecesOf, textOf } from '../../src/text/markdown-pieces.ts';
import { readDependencies } from '../../src/trackers/forge/dependencies.ts';
import { readEvent } from '../../src/trackers/forge/events.ts';
import { attachmentUrls, mentionedNumbers } from '../../src/trackers/forge/mentions.ts';
import { uploads } from '../../src/trackers/github/uploads.ts';
import { readMaintenance } from '../../src/workflow/maintenance.ts';

const BLOCK = '<!-- ccloop:depends [1] -->';
const HOSTS = ['github.com'];

test.each([
  [BLOCK, ['[1]']],
  [`Wait for it. ${BLOCK} ${BLOCK}`, ['[1]', '[1]']],
  ['\ufeff<!--CCLoop： Depends\r\n[1]\r\n-->', ['[1]']],
  ['<!--\nccloop:depends [1]\n-->', ['[1]']],
  ['<!-- ccloop:depends [1', ['[1']],
  [`\`\`\`\nx\n\`\`\`\r\n${BLOCK}`, ['[1]']],
  [`a stray \` ${BLOCK}`, ['[1]']],
  [`\`\`\`html\n${BLOCK}\n\`\`\``, []],
  [`\`\`\`\`\n\`\`\`\n${BLOCK}\n\`\`\`\``, []],
  [`- ~~~\n  ${BLOCK}\n  ~~~`, []],
  [`~~~\n- ~~~\n${BLOCK}\n~~~`, []],
  [`> ${BLOCK}`, []],
  [`Write \`${BLOCK}\` for that.`, []],
  ['<!-- ccloop:depends-not [1] -->', []],
])('the blocks in %j are %j', (text, blocks) => {
  expect(findBlocks(text, 'depends')).toEqual(blocks);
});

const pieces = fc.constantFrom(
  '```',
  '~~~',
  '\n',
  '> ',
  '`',
  '-->',
  '<!--',
  ' ',
  '#1',
  '@a',
  '支',
  '"',
  'https://github.com/',
);
const texts = fc.array(pieces, { maxLength: 30 }).map((parts) => parts.join(''));

test('any value comes back from its block, after any text', () => {
  const property = fc.property(texts, texts, (before, value) => {
    const found = findBlocks(`${closeFence(before)}\n\n${renderBlock('event', { value })}`, 'event');
    expect(found.map((raw) => JSON.parse(raw))).toEqual([{ value }]);
    expect(readEvent(before)).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['{"pr":95}', { pr: 95, strategy: 'merge' }],
  ['｛“pr”：“#95”，"strategy":" Rebase"｝', { pr: 95, strategy: 'rebase' }],
  ['{"pr":95,"strategy":"squash"}', { problem: expect.stringContaining('`strategy` must be merge or rebase') }],
  ['{"pr":95,"stratgy":"rebase"}', { problem: expect.stringContaining('malformed') }],
  ['{"pr":-1}', { problem: expect.stringContaining('`pr` must be above zero') }],
  ['pr 95', { problem: expect.stringContaining('not valid JSON') }],
])('the maintain block %s', (json, read) => {
  expect(readMaintenance(`<!-- ccloop:maintain ${json} -->`)).toEqual(read);
});

test.each([
  ['[]', []],
  [
    '[{"type":"PR","number":"95","state":"Merged","repo":"a/b.js"}]',
    [{ type: 'pr', number: 95, state: 'merged', repo: 'a/b.js' }],
  ],
  [
    '[{"type":"pr","number":1,"state":"done"}]',
    { problem: expect.stringContaining('item 1 `state` must be merged or closed') },
  ],
  [
    '[{"type":"pr","number":1,"state":"closed","repo":"a/.."}]',
    { problem: expect.stringContaining('must be owner/name') },
  ],
  ['{"type":"pr"}', { problem: expect.stringContaining('must be a list') }],
])('the depends block %s', (json, read) => {
  expect(readDependencies(`<!-- ccloop:depends ${json} -->`)).toEqual(read);
});

const ITEM = { type: 'pr', number: 95, state: 'merged' };
const LIST = JSON.stringify([ITEM]);

test.each([
  `<!-- ccloop:dependencies ${LIST} -->`,
  `<!-- ccloop:depends_on: ${LIST} -->`,
  `<!-- ccloop depends ${LIST} -->`,
  `<!-- ccloop:depnds ${LIST} -->`,
  `<!-- ai-dispatcher:dependencies\r\n${LIST}\r\n-->`,
  `<!-- other-tool:after ${LIST} -->`,
  `<!--CCLoop：依赖${LIST}-->`,
  `<!-- depends ${LIST} -->`,
  `<!-- ${LIST} -->`,
  `<!-- Paste logs after a line of\n\`\`\`\n-->\n<!-- ccloop:depends ${LIST} -->`,
  `A stray <!-- and\n<!-- ccloop:depends ${LIST} -->`,
])('%j is honoured', (body) => {
  expect(readDependencies(body)).toEqual([ITEM]);
});

test.each([
  ['<!-- ccloop:depends on #95 -->', 'not valid JSON'],
  ['<!-- ccloop:depends -->', 'not valid JSON'],
  ['<!-- other:blocked-by #95 -->', 'not valid JSON'],
  ['<!-- dependencies: [95] -->', 'malformed'],
  [`<!-- ai-dispatcher {"after":${LIST}} -->`, 'must be a list'],
  ['<!-- ccloop:wait 95 -->', '`ccloop:wait` is not a block'],
  [`<!— ccloop:depends ${LIST} —>`, 'must start with'],
  [`<!-- other:depends ${LIST} ->`, 'must start with'],
  [`<!--\nccloop:depends\n${LIST}`, 'must start with'],
])('%j is a problem', (body, cause) => {
  expect(readDependencies(body)).toEqual({ problem: expect.stringContaining(cause) });
});

test.each([
  '<!-- Dependencies: list any here, such as #1 -->',
  '<!-- Depends on #123 --> <!-- Blocked by: [issue number] --> <!-- Note: requires 2 reviews -->',
  '<!-- ccloop: say what done means -->',
  '<!-- markdownlint-disable --> <!-- bot:meta {"id":5} -->',
  `<!-- ccloop:created {"op":"a"} --> <!-- ccloop:event ${LIST} -->`,
  `\`<!-- x:depends ${LIST} -->\`\n> <!-- x:depends ${LIST} -->\n~~~\n<!-- x:depends ${LIST} -->\n~~~`,
])('%j holds no block', (body) => {
  expect(readDependencies(body)).toEqual([]);
});

test('a maintain block is read under another tool’s prefix', () => {
  expect(readMaintenance('<!-- ai-dispatcher:maintenance {"pr":95} -->')).toEqual({ pr: 95, strategy: 'merge' });
});

test('the pieces of any text give it back', () => {
  const property = fc.property(texts, (text) => textOf(piecesOf(text), () => true) === text);
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ['见#728，以及＃9。', [728, 9]],
  ['Acme/App#3 (#3) https://github.com/acme/app/pull/4/files.', [3, 4]],
  ['other/app#3 https://github.com/other/app/issues/4 https://example.com/acme/app/issues/5#6', []],
  ['<!-- Link it, as in #1\r\n```\r\n-->\r\nSee #2 <!-- not #3 -->\n> <!-- #4 --> #5', [2, 5]],
  ['`<!--` #1 `-->`, and a stray <!-- #2', [1, 2]],
  ['&#38; #1a2b3c `#7`\n```\n#8\n```', []],
])('%j mentions %j', (text, numbers) => {
  expect(mentionedNumbers(text, 'acme/app', HOSTS)).toEqual(numbers);
});

test.each([
  ['https://github.com/user-attachments/assets/0a1b', true],
  ['https://github.com/acme/app/files/12/log.txt', true],
  ['https://user-images.githubusercontent.com/1/2.png', true],
  ['https://github.com/acme/app/blob/main/a.png', false],
  ['https://github.com.example.com/user-attachments/assets/0a1b', false],
  ['https://github.com@example.com/user-attachments/assets/0a1b', false],
])('%s is an attachment: %s', (url, expected) => {
  expect(attachmentUrls(`![a](${url})，见 ${url}.`, HOSTS, uploads)).toEqual(expected ? [url] : []);
});
