import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readConfirmation } from '../../src/reports/confirmation.ts';
import { readReport } from '../../src/reports/report.ts';
import { filterOutbound } from '../../src/secrets/outbound.ts';
import { hideSecrets } from '../../src/secrets/secrets.ts';
import { findBlocks } from '../../src/text/blocks.ts';
import { splitMarkdown } from '../../src/text/split.ts';
import { plainText } from '../../src/text/terminal-text.ts';

const SECRET = 'swordfish-42';
const PIECES = [
  ...[
    '\n',
    '\n\n',
    '\r\n',
    ' ',
    '`',
    '```',
    '~~~',
    '"',
    '\\',
    '>',
    '[',
    ']',
    '(',
    ')',
    '|',
    ':',
    '=',
    ',',
    '.',
    '/',
    '@',
  ],
  ...['```markdown\n', '```mermaid\ngraph TD\n', ' --> ', '## ', '**', '- [x] 1. ', '## Suggested follow-up issues\n'],
  ...[
    '<!--',
    '-->',
    ' ccloop:event ',
    ' ccloop:follow-ups ',
    '[{"title":"a"}]',
    '\x1b[',
    '\x1b]',
    '\x07',
    '😀',
    '结论',
  ],
  ...[
    'password',
    'a1b2c3d4',
    SECRET,
    '/home/ann',
    '/srv/app',
    '10.0.0.1',
    'https://',
    'create follow-ups',
    'all',
    '2',
    '不',
  ],
];
const texts = fc
  .array(
    fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: 'grapheme', maxLength: 3 })),
    {
      maxLength: 60,
      size: 'max',
    },
  )
  .map((pieces) => pieces.join(''));
const forAnyText = (check) => fc.assert(fc.property(texts, check), { seed: 7, numRuns: 400 });

test('filtered text holds no known secret and no block, and filtering it again changes nothing', () => {
  const filter = (text) => filterOutbound(text, { secrets: [SECRET], localRoots: ['/srv/app'] });
  forAnyText((text) => {
    const safe = filter(text);
    expect(safe).not.toContain(SECRET);
    expect(findBlocks(safe, 'event')).toEqual([]);
    expect(filter(safe)).toBe(safe);
  });
});

test('a line of JSON is still JSON with its secrets hidden', () => {
  forAnyText(
    (text) => void expect(JSON.parse(hideSecrets(JSON.stringify({ text }), [SECRET])).text).not.toContain(SECRET),
  );
});

test('plain text has no control character but newline and tab', () => {
  forAnyText((text) => void expect(plainText(text)).not.toMatch(/[^\P{Cc}\n\t]/u));
});

test('parts fit the limit, and lose no character but white space', () => {
  forAnyText((text) => {
    const parts = splitMarkdown(text, 40);
    expect(parts.filter((part) => part.length > 40 || !part.isWellFormed())).toEqual([]);
    const kept = parts.join('');
    let at = 0;
    for (const character of text.replace(/\s/g, '')) {
      at = kept.indexOf(character, at) + 1;
      expect(at).toBeGreaterThan(0);
    }
  });
});

test('any text reads as a report whose follow-ups have titles, and confirms only what was suggested', () => {
  const items = [1, 2].map(() => ({ title: 't', kind: 'code', body: '' }));
  forAnyText((text) => {
    expect(readReport(text).followUps.filter(({ title }) => title === '')).toEqual([]);
    expect([1, 2]).toEqual(expect.arrayContaining(readConfirmation(text, items)?.numbers ?? []));
  });
});
