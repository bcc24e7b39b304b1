import { expect, test } from 'vitest';
import { asksForRewrite } from '../../src/workflow/feedback.ts';

test.for([
  ['Please rebase', true],
  ['Rebase on main instead of merging it', true],
  ['Rebase without changing anything else', true],
  ['Don’t merge main, but rebase', true],
  ['Squash these into one commit.', true],
  ['Fix the typo in the commit message', true],
  ['ｒｅｂａｓｅ please', true],
  ['请变基到 main', true],
  ['Rename the flag', false],
  ['Don’t rebase', false],
  ['Merge main rather than rebasing', false],
  ['Fix it, with no force-push', false],
  ['A rebase isn’t needed', false],
  ['> Shall I rebase?\nJust fix the test', false],
  ['不要变基', false],
])('whether %j asks for a rewrite: %s', ([text, asks]) => {
  expect(asksForRewrite([{ source: 'comment', text }])).toBe(asks);
  expect(asksForRewrite(['checks', 'findings'].map((source) => ({ source, text })))).toBe(false);
});
