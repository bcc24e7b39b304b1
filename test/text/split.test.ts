import { describe, expect, test } from 'vitest';
import { splitMarkdown } from '../../src/text/split.ts';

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
