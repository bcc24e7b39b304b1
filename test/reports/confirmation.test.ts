import { expect, test } from 'vitest';
import { readConfirmation } from '../../src/reports/confirmation.ts';

const ITEMS = ['code', 'test', 'code', 'investigate'].map((kind) => ({ title: kind, kind, body: '' }));
const ALL = [1, 2, 3, 4];

test.each([
  ['确认创建后续 issue：全部', ALL],
  ['确认创建后续 issue：1,3', [1, 3]],
  ['确认创建后续 issue：只创建代码修复', [1, 3]],
  ['issue 1 创建吧', [1]],
  ['后续 issue 全部创建吧', ALL],
  ['create follow-ups: all', ALL],
  ['create follow-ups: 1,3', [1, 3]],
  ['确认创建后续Issue: １，３。', [1, 3]],
  ['确认创建后续 issue：1、2 和 4', [1, 2, 4]],
  ['好的，1 和 3 都创建吧，谢谢', [1, 3]],
  ['请创建第二个', [2]],
  ['先创建 issue 2 吧', [2]],
  ['除了 2 都创建', [1, 3, 4]],
  ['后续 issue 全部创建，除了 4', [1, 2, 3]],
  ['issue 1 创建吧，2 不用了', [1]],
  ['报告写得很清楚。确认创建后续 issue：2', [2]],
  ['报告没问题，确认创建后续 issue：全部', ALL],
  ['分析得不错，后续 issue 全部创建吧', ALL],
  ['issue 1 创建吧，issue 3 也创建吧', [1, 3]],
  ['create follow-ups: all\n\nOn Fri, Dec 25, 2026 at 3:04 PM bot wrote:\n> the report', ALL],
  ['\ufeffCreate Follow-Ups: ALL\r\n', ALL],
  ['`create follow-ups: 2`', [2]],
  ['确认创建后续 issue：\n1,3', [1, 3]],
  ['@bot create follow-ups: 1', [1]],
  ['Create followups 1-3', [1, 2, 3]],
  ['Thanks! Please create follow-ups #1, #2 and #4.', [1, 2, 4]],
  ['create follow-ups: all except 2', [1, 3, 4]],
  ['create follow-ups: all, but not 3', [1, 2, 4]],
  ['create follow-ups: code only', [1, 3]],
  ['Go ahead and create all of them', ALL],
  ['> - [ ] 1. Add the index\n\ncreate follow-ups: 1', [1]],
  ['create follow-ups: 1,3. 2 is not needed.', [1, 3]],
  ['Very clear write-up.\n\ncreate follow-ups: 4', [4]],
])('%j confirms %j', (reply, numbers) => {
  expect(readConfirmation(reply, ITEMS)).toEqual({ numbers });
});

test.each([
  '不要创建后续 issue',
  '先不创建后续 issue 了',
  'issue 1 别创建',
  '后续 issue 暂时不用创建，谢谢',
  '不确认创建后续 issue：全部',
  "Don't create follow-ups: 1,3",
  'Don’t create the follow-ups yet.',
  'do not create any follow-up issues',
  'create follow-ups: none',
  'No follow-ups needed, thanks',
])('%j declines', (reply) => expect(readConfirmation(reply, ITEMS)).toBe('declined'));

test.each(['create follow-ups: 1,7', 'create follow-ups: 0', '确认创建后续 issue：9'])(
  '%j names an unlisted item',
  (reply) => expect(readConfirmation(reply, ITEMS)).toBe('unlisted'),
);

test.each([
  '后续 issue 全部创建吗？',
  'issue 1 创建了吗',
  'issue 1 创建了',
  'issue 1 已经创建',
  '要不要创建后续 issue',
  '是否创建后续 issue：全部',
  '如果测试通过，后续 issue 全部创建吧',
  '测试没问题后，确认创建后续 issue：全部',
  '要是没问题，后续 issue 全部创建吧',
  '等我确认之后，再创建后续 issue 1',
  '没问题的话，后续 issue 全部创建吧',
  '确认创建后续 issue：1,3，2不要',
  '创建 2 个 issue',
  '创建测试',
  '确认创建后续 issue：全部。算了，先等等',
  '不要创建后续 issue，第二节的分析有误，请重新调研',
  '订单创建失败的原因还要再查一下',
  'create follow-ups: all?',
  'Should we create follow-ups: 1,3',
  'If CI is green, create follow-ups: all',
  'I will create follow-ups 1 and 2 myself',
  'create follow-ups: all\nexcept the second',
  'create follow-ups: all. Not 2.',
  'No, create 1',
  'create follow-ups',
  'create 2 follow-ups',
  'create tests',
  'create all tests',
  'open issue 1',
  '> create follow-ups: all',
  '```\ncreate follow-ups: all\n```',
  '~~create follow-ups: all~~',
  'To confirm, you would reply:\ncreate follow-ups: all',
  '/note create follow-ups: all',
  "Don't create follow-ups, the second finding is wrong",
  'No',
  '1, 3',
])('%j is ordinary feedback', (reply) => expect(readConfirmation(reply, ITEMS)).toBeUndefined());

test('a lone suggestion needs no number, and with none there is nothing to confirm', () => {
  expect(readConfirmation('创建后续 issue 吧', ITEMS.slice(0, 1))).toEqual({ numbers: [1] });
  expect(readConfirmation('create follow-ups: all', [])).toBeUndefined();
});
