import { copyFileSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { extractText } from '../../src/attachments/extract.ts';
import { readAttachment } from '../../src/attachments/readers.ts';
import { encoded, SAVED_AS } from '../storage/saved-as.ts';
import { scratch } from '../support/scratch.ts';

const fixture = (name) => join(import.meta.dirname, '../fixtures/attachments', name);

function fileOf(content) {
  const path = join(scratch(), 'attachment');
  writeFileSync(path, content);
  return path;
}

test('reads English and Chinese from an image, whatever its name, and leaves nothing behind', async () => {
  const dir = scratch();
  copyFileSync(fixture('screenshot.png'), join(dir, 'notes.txt'));
  const { type, text } = await extractText(join(dir, 'notes.txt'), { TMPDIR: dir });
  expect(type).toBe('image/png');
  expect(text).toContain('Payment failed with error 502');
  expect(text).toContain('支付回调重复写入订单');
  expect(readdirSync(dir)).toEqual(['notes.txt']);
});

test('reads every page of a PDF, with Chinese in a font that it does not embed', async () => {
  expect(await extractText(fixture('report.pdf'), {})).toEqual({
    type: 'application/pdf',
    text: 'Refunds are counted twice\n\n退款金额被重复计算',
  });
});

test('reads a scanned PDF by OCR, also under a footer of real text', async () => {
  const [plain, stamped] = await Promise.all(
    ['scan.pdf', 'scan-with-footer.pdf'].map((name) => extractText(fixture(name), {})),
  );
  expect(plain.text).toContain('Payment failed with error 502');
  expect(stamped.text).toContain('Payment failed with error 502');
  expect(stamped.text.match(/Scanned on floor 3/g)).toHaveLength(1);
});

test.each([
  ['notes.docx', 'Refunds are counted twice\n\n退款金额被重复计算\n\nOrder\n\n1001'],
  [
    'orders.xlsx',
    '[Sheet: 订单]\n订单号\t金额\t日期\n1001\t25.5\t2026-01-02\n007\t\t2026-01-02 09:30:00\n\n[Sheet: Notes]\nPaid twice',
  ],
])('reads %s', async (name, text) => {
  expect(await extractText(fixture(name), {})).toMatchObject({ text });
});

/** An Office fixture with one of its parts edited. */
function edited(name, part, pattern, replacement) {
  const parts = unzipSync(readFileSync(fixture(name)));
  const xml = Buffer.from(parts[part]).toString().replace(pattern, replacement);
  return Buffer.from(zipSync({ ...parts, [part]: Buffer.from(xml) }));
}

test('a line break in Word keeps two numbers apart', async () => {
  const bytes = edited('notes.docx', 'word/document.xml', '1001', '1</w:t><w:br/><w:t>2');
  expect((await readAttachment(bytes, '')).text).toMatch(/Order\n\n1\n2$/);
});

test('a time in Excel gets no date', async () => {
  const bytes = edited('orders.xlsx', 'xl/worksheets/sheet1.xml', /<v>\d{5}\.\d+</, '<v>0.375<');
  expect((await readAttachment(bytes, '')).text).toContain('007\t\t09:00:00\n');
});

const JAPANESE_NAMES = '氏名,住所,金額\n佐藤太郎,東京都,100\n鈴木花子,大阪府,200\n高橋一郎,京都府,300\n';
const ENGLISH = '10:00:01 INFO request served in 12 ms\n';
const LOG = `${ENGLISH.repeat(50)}\x1b[31mERROR\x1b[0m 连接失败\n`;

test.each([
  ...Object.entries(SAVED_AS).map(([name, save]) => [`a log in ${name}`, LOG, save]),
  ['a log in GBK', LOG, (text) => encoded(text, 'gbk')],
  ['a short CSV in GBK', '订单号,金额\n1001,25\n', (text) => encoded(text, 'gbk')],
  ['a log with two words of GBK', `${ENGLISH}ERROR 支付失败\n`, (text) => encoded(text, 'gbk')],
  ['an emoji in UTF-16', '😀', SAVED_AS['UTF-16 LE']],
  [
    'one Big5 line in a log',
    `${ENGLISH.repeat(50)}ERROR 無法開啟這個檔案，請稍後再試一次\n`,
    (text) => encoded(text, 'big5'),
  ],
  ['a log in Big5', '錯誤：資料庫連線失敗，請稍後再試一次。訂單已經取消\n', (text) => encoded(text, 'big5')],
  ['a log in Shift JIS', 'エラー：接続に失敗しました\n', (text) => encoded(text, 'shift_jis')],
  ['a CSV of names in Shift JIS', JAPANESE_NAMES, (text) => encoded(text, 'shift_jis')],
  ['a log in ISO-2022-JP', 'ERROR 接続に失敗\n', () => Buffer.from('ERROR \x1b$B@\\B3$K<:GT\x1b(B\n')],
  ['a .log.gz', LOG, (text) => gzipSync(text)],
  ['a .log.gz in GBK', LOG, (text) => gzipSync(encoded(text, 'gbk'))],
])('reads %s exactly', async (_, text, save) => {
  expect((await readAttachment(save(text), '')).text).toBe(text);
});

test('reads the end of a long log in GBK, and says that the encoding was detected', async () => {
  const long = await readAttachment(Buffer.concat([Buffer.from(ENGLISH.repeat(10_000)), encoded(LOG, 'gbk')]), '');
  expect(long).toEqual({
    type: 'text/plain, read as GB18030, its likeliest encoding',
    text: expect.stringMatching(/连接失败\n$/),
  });
});

test('reads Big5 with a Hong Kong character', async () => {
  const bytes = Buffer.concat([encoded('無法開啟這個檔案，請稍後再試一次', 'big5'), Buffer.from('fc41', 'hex')]);
  expect((await readAttachment(bytes, '')).text).toBe('無法開啟這個檔案，請稍後再試一次廻');
});

const NOT_TEXT = /damaged or not clearly UTF-8/;
const logWith = (line, encoding) => () => encoded(`${ENGLISH.repeat(50)}ERROR ${line}\n`, encoding);

test.each([
  ['UTF-16 with no mark', () => Buffer.from(LOG, 'utf16le'), NOT_TEXT],
  ['a log in EUC-KR', logWith('데이터베이스 연결에 실패했습니다', 'euc-kr'), NOT_TEXT],
  ['a log in EUC-JP', logWith('接続に失敗しました', 'euc-jp'), NOT_TEXT],
  ['a log in Windows-1252', logWith('Überweisung für Müller', 'windows-1252'), NOT_TEXT],
  ['a log in Windows-1251', logWith('ошибка соединения с сервером', 'windows-1251'), NOT_TEXT],
  ['a CSV in Windows-1252', () => encoded('Prénom,Société\nAndré,Crédit\n', 'windows-1252'), NOT_TEXT],
  ['Windows-1252 whose last byte alone is not ASCII', () => encoded('user José', 'windows-1252'), NOT_TEXT],
  ['a CSV of names in EUC-JP', () => encoded(JAPANESE_NAMES, 'euc-jp'), NOT_TEXT],
  ['too little Big5 to tell', () => encoded('訂單,金額\n1001,25\n', 'big5'), NOT_TEXT],
  ['UTF-8 with a stray byte', () => Buffer.from('支付回调重复写入订单\n'.repeat(20)).subarray(1), NOT_TEXT],
  ['a cut .gz', () => gzipSync(LOG).subarray(0, 40), /cannot unpack/],
  [
    'a .gz that is too large inside',
    () => Buffer.concat(Array(101).fill(gzipSync(Buffer.alloc(2 ** 20, 'a')))),
    /unpacks to over 100 MB/,
  ],
  ['a Word file that is too large inside', hugeWordFile, /unpacks to over 100 MB/],
])('refuses %s', async (_, bytes, cause) => {
  await expect(readAttachment(bytes(), '')).rejects.toThrow(cause);
});

function hugeWordFile() {
  const bytes = readFileSync(fixture('notes.docx'));
  // The unpacked size of the last entry in the archive's directory.
  bytes.writeUInt32LE(2 ** 30, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

test('reads a text file as Windows saves it, and caps a long one', async () => {
  expect(await extractText(fileOf('\ufeffone\r\n二\r\n'), {})).toEqual({ type: 'text/plain', text: 'one\n二\n' });
  expect((await extractText(fileOf(`${'BMW 日志\n'.repeat(50_000)}FATAL`), {})).text).toMatch(
    /^BMW 日志\n.{9992}…….{9994}FATAL$/s,
  );
});

test.each([
  ['a cut PNG', () => fixture('broken.png'), /cannot read this image\/png/],
  ['a cut PDF', () => fixture('broken.pdf'), /Invalid PDF/],
  ['an archive', () => fileOf(zipSync({ a: Buffer.from('hello') })), /application\/zip/],
  ['an empty file', () => fileOf(''), /empty/],
  ['a missing file', () => join(scratch(), 'none'), /no such file/],
])('says why it cannot read %s', async (_, path, cause) => {
  expect(await extractText(path(), {})).toEqual({ failure: expect.stringMatching(cause) });
});

test('refuses what is past its limits of size, pixels and time', async () => {
  const large = fileOf('x');
  truncateSync(large, 26 * 2 ** 20);
  expect((await extractText(large, {})).failure).toContain('25 MB');

  const wide = readFileSync(fixture('screenshot.png'));
  wide.writeUInt32BE(1_000_000, 16);
  expect((await extractText(fileOf(wide), {})).failure).toContain('million pixels');

  expect((await extractText(fixture('screenshot.png'), {}, 1)).failure).toContain('did not finish');
});
