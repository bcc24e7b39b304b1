import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sentencesOf } from '../../src/text/requests/requests.ts';
import { COMMENTS } from './comment-cases.ts';

function intentsOf(text) {
  const setting = { ownNames: ['bot'], approves: text.startsWith('APPROVED ') };
  return sentencesOf(text.replace(/^APPROVED /, ''), setting).map(({ intent }) => intent);
}

const cases = Object.entries(COMMENTS).flatMap(([intent, texts]) => texts.map((text) => [text, intent]));

test.for(cases)('%j: %s', ([text, expected]) => {
  expect(intentsOf(text)).toContain(expected);
  expect(intentsOf(text).includes('request')).toBe(expected === 'request');
});

test('of the labelled comments, every request starts a run, and three others do', () => {
  const lines = readFileSync(new URL('labelled-comments.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const startsRun = (line) => intentsOf(line.replace(/^\w+ /, '').replaceAll('\\n', '\n')).includes('request');

  expect(lines.filter((line) => startsRun(line) !== line.startsWith('request'))).toEqual([
    'nothing Leaving the final call to @nina.',
    "nothing Awesome, I'll take it from here.",
    'nothing 收到，我晚点看',
  ]);
});
