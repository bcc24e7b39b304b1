import { expect, test } from 'vitest';
import { messagesFor } from '../../src/workflow/corrections.ts';
import { receiptsFor } from '../../src/workflow/feedback.ts';
import { answersIn, QUESTION_FORMAT, questionIn } from '../../src/workflow/questions.ts';

test.for([
  ['I stopped here.\n\n<question>Postgres or SQLite?</question>', 'Postgres or SQLite?'],
  ['<QUESTION>\r\nOne?\r\nTwo?\r\n</QUESTION>\r\n', 'One?\nTwo?'],
  ['```xml\n<question>Fenced?</question>\n```', 'Fenced?'],
  ['Hm.\n<question>Never closed?', 'Never closed?'],
  ['<question>用哪个数据库？</question>\nI will wait.', '用哪个数据库？'],
  ['<pr-title>T</pr-title><pr-body>B</pr-body>\n<question>Or else?</question>', 'Or else?'],
  ['<question>Which?\n```\na\n```\n</question>', 'Which?\n```\na\n```'],
  ['Postgres or SQLite?', undefined],
  ['I needed no `<question>…</question>`.', undefined],
  ['I added the <question> element.', undefined],
  ['The format:\n```xml\n<quiz>\n<question>2+2?</question>\n</quiz>\n```', undefined],
  ['<pr-body>Parses <question>x</question></pr-body>', undefined],
  [`<question>Early?</question>\n${'Then I found out. '.repeat(40)}`, undefined],
  ['<question> </question>', undefined],
  [QUESTION_FORMAT, undefined],
])('the question in %j is %j', ([text, question]) => {
  expect(questionIn(text)).toBe(question);
});

const [BEFORE, ASKED, AFTER] = ['01', '02', '03'].map((hour) => `2026-03-04T${hour}:00:00Z`);
const said = (text, more) => ({ id: 'c1', source: 'comment', author: 'boss', at: AFTER, text, ...more });
const historyOf = (...comments) => ({ comments, answered: [], askedAt: ASKED, ownNames: ['me'] });

test.for([
  ['Postgres', {}, true],
  ['yes', {}, true],
  ['ok 👍', {}, true],
  ['可以', {}, true],
  ['2', {}, true],
  ['in the same second', { at: ASKED }, true],
  ['Use Postgres', { at: BEFORE }, true],
  ['Thanks!', { at: BEFORE }, false],
  ['/note ask the DBA', {}, false],
  ['@dba which one do we run?', {}, false],
  ['Postgres', { byBot: true }, false],
  ['lint: failure', { source: 'checks' }, false],
])('%j %j answers a question: %s', ([text, more, answers]) => {
  const found = answersIn(historyOf(said(text, more)), { question: { text: 'Which?', seen: [] } });
  expect(found).toHaveLength(Number(answers));
});

test('what the asking run had read is no answer', () => {
  const history = historyOf(said('Use a database', { at: ASKED }));
  expect(answersIn(history, { question: { text: 'Which?', seen: receiptsFor(history) } })).toEqual([]);
});

test.for([
  ['STOP, no Elasticsearch', {}, 1],
  ['Thanks!', {}, 0],
  ['/note fine so far', {}, 0],
  ['Fix the lint', { byBot: true }, 0],
  ['lint: failure', { source: 'checks' }, 0],
])('%j %j interrupts a run %i times', ([text, more, count]) => {
  const history = historyOf(said(text, more));
  const messages = messagesFor(history, [], 0);
  expect(messages).toHaveLength(count);
  expect(
    messagesFor(
      history,
      messages.flatMap(({ receipts }) => receipts),
      0,
    ),
  ).toEqual([]);
});

test('an edit interrupts a run again only if it asks for more', () => {
  const seen = receiptsFor(historyOf(said('Use Postgres.')));
  expect(messagesFor(historyOf(said('Use **Postgres**.')), seen, 0)).toEqual([]);
  expect(messagesFor(historyOf(said('Use Postgres. Add an index.')), seen, 0)).toHaveLength(1);
});
