import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { screenPicture } from '../../scripts/screen-picture.mjs';
import { diffLines } from '../../src/tui/screen/long-text.ts';
import { fit, span, wrap } from '../../src/tui/screen/text.ts';

const textOf = (line) => line.map(({ text }) => text).join('');
const pieces = [
  'a',
  ' ',
  'word ',
  '支',
  '，',
  '⭐',
  '🚀',
  '👍🏽',
  '⚠️',
  '👨‍👩‍👧',
  '🇯🇵',
  'e\u0301',
  '한',
  '\t',
  '\x1b[31m',
  '\r',
];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((chosen) => chosen.join(''));
const widths = fc.integer({ min: 2, max: 30 });

test('a title is cut between characters, and padded to its column', () => {
  expect(textOf(fit([span('⭐ 支付回调重复写入')], 11))).toBe('⭐ 支付回… ');
});

test('any text fits exactly, as another measure of width sees it', () => {
  const fits = (text, width) => stringWidth(textOf(fit([span(text)], width))) === width;
  fc.assert(fc.property(texts, widths, fits), { seed: 1 });
});

test('wrapping loses nothing and overflows nowhere', () => {
  const wraps = (text, width) => {
    const rows = wrap(text, width).map(textOf);
    expect(rows.join('')).toBe(span(text).text);
    expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(width);
  };
  fc.assert(fc.property(texts, widths, wraps), { seed: 1 });
});

test('a removed line that looks like a file header is still shown as removed', () => {
  const lines = diffLines('diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +0,0 @@\n--- a comment\n', 40);
  expect(lines.map(([{ text, style }]) => [text, style.colour])).toEqual([
    ['q.sql', undefined],
    ['@@ -1 +0,0 @@', 'cyan'],
    ['--- a comment', 'red'],
  ]);
});

test('a picture of the screen keeps cells, colours and markup characters', () => {
  const svg = screenPicture('宽\x1b[31m<\x1b[0m&\n');
  expect(svg).toContain('<text x="23" y="29">宽</text><text x="45.5" y="29">&amp;</text>');
  expect(svg).toContain('<g fill="#f0717a"><text x="36.5" y="29">&lt;</text></g>');
});
