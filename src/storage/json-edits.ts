// Changes JSON text in place. jsonc-parser's own `modify` drops or moves the comments beside a key that comes or goes.
import { applyEdits, createScanner, type Edit, format, type Node, parseTree } from 'jsonc-parser/lib/esm/main.js';

type Fields = Record<string, unknown>;

/** The text with the changes that lead from `before` to `after`. All else in it stays as it was written. */
export function editJson(text: string | undefined, before: object, after: object): string {
  if (text === undefined) return `${JSON.stringify(after, undefined, 2)}\n`;
  return editObject(text, [], before as Fields, after as Fields);
}

export function keyOf(property: Node): string {
  return String(property.children?.[0]?.value);
}

/** The last of that name, which is the one that counts. */
export function propertyNamed(node: Node | undefined, key: unknown): Node | undefined {
  return node?.type === 'object' ? node.children?.findLast((property) => keyOf(property) === key) : undefined;
}

function editObject(text: string, path: string[], before: Fields, after: Fields): string {
  return Object.keys({ ...before, ...after }).reduce((edited, key) => {
    const [old, value] = [before[key], after[key]];
    if (JSON.stringify(old) === JSON.stringify(value)) return edited;
    const parent = nodeAt(edited, path);
    const property = propertyNamed(parent, key);
    const written = property?.children?.[1];
    if (value === undefined) return withoutKey(edited, path, key);
    if (!written) return withProperty(edited, parent, `${JSON.stringify(key)}: ${JSON.stringify(value)}`);
    if (isFields(old) && isFields(value) && written.type === 'object')
      return editObject(edited, [...path, key], old, value);
    return formatted(edited, { offset: written.offset, length: written.length, content: JSON.stringify(value) });
  }, text);
}

function withProperty(text: string, parent: Node, content: string): string {
  const last = parent.children?.at(-1);
  const comma = last && commaAfter(text, last) === undefined ? [{ offset: endOf(last), length: 0, content: ',' }] : [];
  return formatted(applyEdits(text, comma), { offset: endOf(parent) - 1 + comma.length, length: 0, content });
}

function withoutKey(text: string, path: string[], key: string): string {
  const parent = nodeAt(text, path);
  const property = propertyNamed(parent, key);
  if (!property) return text;
  const previous = parent.children?.[parent.children.indexOf(property) - 1];
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  // A mark that no JSON holds, by which to find the line if nothing else is left on it.
  const edits = [{ offset: property.offset, length: property.length, content: '\0' }];
  if (comma !== undefined) edits.push({ offset: comma, length: 1, content: '' });
  return withoutKey(applyEdits(text, edits).replace(/^[ \t]*\0[ \t]*\r?\n|\0/m, ''), path, key);
}

/** Makes the edit, and lays its lines out with the file's own indentation. */
function formatted(text: string, edit: Edit): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const style = indent.startsWith('\t') ? { insertSpaces: false } : { insertSpaces: true, tabSize: indent.length };
  const edited = applyEdits(text, [edit]);
  const [start, end] = [edit.offset, edit.offset + edit.content.length];
  const touches = ({ offset, length }: Edit) => offset + length >= start && offset <= end;
  return applyEdits(edited, format(edited, undefined, style).filter(touches));
}

function nodeAt(text: string, path: string[]): Node {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const node = path.reduce((parent, key) => propertyNamed(parent, key)?.children?.[1], root);
  if (node?.type !== 'object') throw new Error('The file changed while it was being edited. Try again.');
  return node;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
