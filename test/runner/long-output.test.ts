import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LineFollower } from '../../src/runner/output.ts';
import { scrubRunner } from '../../src/runner/scrub.ts';
import { withinBounds } from '../../src/runner/shown-events.ts';
import { scratch } from '../support/scratch.ts';

const MB = 2 ** 20;

function linesIn(text) {
  const [path, lines] = [join(scratch(), 'stream'), []];
  writeFileSync(path, text);
  const follower = new LineFollower(path, (line) => lines.push(line));
  while (follower.advance());
  follower.finish();
  return lines;
}

test('lines of every length come out whole, wherever a chunk ends', () => {
  const lines = ['', 'a', '长'.repeat(100_000), '', JSON.stringify({ text: '"\\长'.repeat(60_000) }), 'last'];
  expect(linesIn(`\ufeff${lines.join('\r\n')}`)).toEqual(lines);
});

test.each([
  ['words', 'some words '],
  ['one word', 'x'],
  ['Chinese', '长'],
  ['escapes', '\\"\u0001'],
])('a huge event of %s is shortened, and stays JSON', (_, piece) => {
  const huge = piece.repeat((2 * MB) / piece.length);
  const [line, next] = linesIn(`${JSON.stringify({ text: huge, again: [huge, huge], id: 'kept' })}\nnext\n`);
  const { text, id } = JSON.parse(line);
  expect([id, next, huge.startsWith(text)]).toEqual(['kept', 'next', true]);
  expect(text.length).toBeGreaterThan(100_000);
  expect(Buffer.byteLength(line)).toBeLessThan(MB);
});

test('a huge line of another kind loses its end', () => {
  const lines = linesIn(`${'x'.repeat(3 * MB)}\n{"a":[${'1,'.repeat(MB)}1]}\nnext`);
  expect(lines.map((line) => line.length)).toEqual([MB + 1, MB + 1, 4]);
});

test('one event fills no log, and is not cut inside a word', () => {
  const shown = [];
  const show = withinBounds(({ text }) => shown.push(text));
  show({ type: 'said', text: 'a secret\n'.repeat(MB) });
  show({ type: 'said', text: 'secret '.repeat(MB) });
  expect(shown[0].split('\n')).toHaveLength(500);
  expect(shown[1]).toMatch(/^(?:secret ){4000,5000}…$/);
});

test.each([' ', '-'])('secrets are hidden all along an endless line, with "%s" between them', async (gap) => {
  const dir = scratch();
  writeFileSync(join(dir, 'stream'), `hunter2hunter2${gap}😀`.repeat(150_000));
  await scrubRunner(dir, (text) => text.replaceAll('hunter2hunter2', '***'));
  expect(readFileSync(join(dir, 'stream'), 'utf8') === `***${gap}😀`.repeat(150_000)).toBe(true);
});
