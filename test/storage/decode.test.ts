import { expect, test } from 'vitest';
import { decodeLossy, decodeText } from '../../src/storage/decode.ts';
import { encoded, SAVED_AS } from './saved-as.ts';

test.each(Object.entries(SAVED_AS))('%s is read exactly, however short', (_, save) => {
  for (const text of ['', 'a', '工作', 'café 👩‍💻\r\n', 'a quoted \ufffd'])
    expect(decodeText(save(text), 'f')).toBe(text);
});

test.each([
  ['GBK', encoded('不要删除数据库', 'gbk')],
  ['one short word in GBK', encoded('张三', 'gbk')],
  ['Big5', encoded('資料庫', 'big5')],
  ['Shift JIS', encoded('削除しない', 'shift_jis')],
  ['Latin-1 in its last byte', Buffer.from('café', 'latin1')],
  ['UTF-16 with no mark', Buffer.from('work', 'utf16le')],
  ['UTF-16 to which a shell added a line', Buffer.concat([SAVED_AS['UTF-16 LE']('a\n'), Buffer.from('bc\n')])],
  ['UTF-32', Buffer.from('fffe000061000000', 'hex')],
])('%s is refused by name', (_, bytes) => {
  expect(() => decodeText(bytes, 'rules.md')).toThrow(/^rules.md is not UTF-8 text.* Save the file as UTF-8/);
});

test('a log that ends in half a character keeps its other lines', () => {
  expect(decodeLossy(Buffer.from('一\n二').subarray(0, -1), 'log')).toBe('一\n\ufffd');
});
