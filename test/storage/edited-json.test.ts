import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseEditedJson } from '../../src/storage/edited-json.ts';
import { editJson } from '../../src/storage/json-edits.ts';

const Schema = z.strictObject({
  size: z.number().default(4),
  items: z.record(z.string(), z.strictObject({ path: z.string() })).default({}),
});
const parse = (text) => parseEditedJson('f.json', text, Schema);

const COMMENTED = `// mine
{
  "size": 2, // two cores
  "colour": "red",
  "items": {
    /* first */
    "a": { "path": "http://a" }, // keep
    "b": { "path": "b" } // last
  },
}
`;

test('comments and trailing commas are read, and ignored keys are warned of by line', () => {
  expect(parse(COMMENTED)).toEqual({
    value: { size: 2, items: { a: { path: 'http://a' }, b: { path: 'b' } } },
    warnings: ['f.json, line 4: "colour" is not a known key, and is ignored.'],
  });
  expect(parse('{"size": 1,\r\n"size": 2}')).toEqual({
    value: { size: 2, items: {} },
    warnings: ['f.json, line 1: "size" is set again further down.'],
  });
});

test.each([
  ['{\n"size": 1\n"items": {}}', /^f.json, line 3: .*comma expected/],
  ['{\r\n“size”: 1}', /^f.json, line 2: .*not "“"/],
  ['{\n\n"size"：1}', /^f.json, line 3: .*not "："/],
  ['{\n"size": "two"}', /^f.json, line 2: size: .*expected number/],
  ['{"items": {\n"a": {\n"Path": "x"}}}', /^f.json, line 2: items.a.path: .* line 3: "Path" is not a known key/],
  ['{"size": 1', /^f.json, line 1: .*close brace expected/],
  ['', /^f.json, line 1: .*value expected/],
])('%j is refused with its line', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('an edit leaves comments and unknown keys where they are', () => {
  const before = parse(COMMENTED).value;
  expect(editJson(COMMENTED, before, { size: 3, items: { a: before.items.a, c: { path: 'c' } } })).toBe(`// mine
{
  "size": 3, // two cores
  "colour": "red",
  "items": {
    /* first */
    "a": { "path": "http://a" }, // keep
     // last
    "c": {
      "path": "c"
    }
  },
}
`);
});

test('any edit gives the new value, and plain JSON stays plain', () => {
  const key = fc.constantFrom('a', 'b', '中', '"');
  const leaf = fc.oneof(fc.nat(2), fc.string(), fc.array(fc.nat(1)));
  const object = fc.dictionary(key, fc.oneof(leaf, fc.dictionary(key, leaf)));
  fc.assert(
    fc.property(object, object, fc.constantFrom(0, 2, '\t'), (before, after, indent) => {
      const plain = JSON.stringify(before, undefined, indent);
      expect(JSON.parse(editJson(plain, before, after))).toEqual(after);
      const edited = editJson(plain.replaceAll('\n', ' // note\r\n'), before, after);
      expect(parseEditedJson('f.json', edited, z.unknown()).value).toEqual(after);
    }),
  );
});
