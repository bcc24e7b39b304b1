import { expect, test } from 'vitest';
import { plainText } from '../../src/text/terminal-text.ts';

test.each([
  ['\x1b[2J\x1b[1;31mred\x1b[0m\r\n\t中文 👩‍💻', 'red\n\t中文 👩‍💻'],
  ['\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07', 'link'],
  ['a\x1b]0;never ended\nb', 'a\nb'],
  ['\x1bPq#0\x1b\\\x1b(B\x1bc\x9b2Ja\x00\x08\x7f\u202eb\x1b', 'ab'],
])('the plain text of %j is %j', (text, plain) => expect(plainText(text)).toBe(plain));
