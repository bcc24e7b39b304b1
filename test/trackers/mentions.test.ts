import { expect, test } from 'vitest';
import { attachmentUrls, mentionedNumbers } from '../../src/trackers/forge/mentions.ts';
import { uploads } from '../../src/trackers/github/uploads.ts';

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
