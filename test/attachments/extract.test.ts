import { copyFileSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { extractText } from '../../src/attachments/extract.ts';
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

test('reads a scanned PDF by OCR', async () => {
  expect((await extractText(fixture('scan.pdf'), {})).text).toContain('Payment failed with error 502');
});

test('reads a text file as Windows saves it, and caps a long one', async () => {
  expect(await extractText(fileOf('\ufeffone\r\n二\r\n'), {})).toEqual({ type: 'text/plain', text: 'one\n二\n' });
  expect((await extractText(fileOf(`${'BMW 日志\n'.repeat(50_000)}FATAL`), {})).text).toMatch(
    /^BMW 日志\n.{9992}…….{9994}FATAL$/s,
  );
});

test.each([
  ['a cut PNG', () => fixture('broken.png'), /cannot read this image\/png/],
  ['a cut PDF', () => fixture('broken.pdf'), /Invalid PDF/],
  ['an archive', () => fileOf(gzipSync('hello')), /application\/gzip/],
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
