import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bindingsOf, KEY_SCOPES, keysOf } from '../../src/tui/keymap/keymap.ts';

const MANUAL = join(import.meta.dirname, '../../docs/console.md');

function keyTable() {
  const rows = KEY_SCOPES.flatMap((place) =>
    bindingsOf(place).map((binding, index) => {
      const keys = keysOf(binding).replace(/\S+/g, (key) => (key === 'to' ? key : `\`${key}\``));
      return `| ${index === 0 ? `**${place}**` : ''} | ${keys} | ${binding.help} |`;
    }),
  );
  return ['| Where | Keys | What they do |', '|---|---|---|', ...rows].join('\n');
}

test('the manual lists the keymap (to rewrite its table: npx vitest run test/tui/keymap -u)', async () => {
  const manual = readFileSync(MANUAL, 'utf8').replace(/^\| Where \| Keys .*(\n\|.*)*/m, keyTable);
  expect(manual).toContain('| **Issues** |');
  await expect(manual).toMatchFileSnapshot(MANUAL);
});

test.for(KEY_SCOPES)('no key means two things in %s', (place) => {
  const keys = bindingsOf(place).flatMap((binding) => binding.keys);
  expect(keys).toEqual([...new Set(keys)]);
});
