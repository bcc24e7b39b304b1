// JSON files that people edit: they may hold comments and trailing commas, and a bad one is left for its owner to fix.
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser/lib/esm/main.js';
import type * as z from 'zod';
import { Refusal } from '../text/errors.ts';
import { head } from '../text/words.ts';
import { readText, writeText } from './files.ts';
import { editJson, keyOf, propertyNamed } from './json-edits.ts';

const LARGEST_MB = 1;

type UnknownKeys = 'warn' | 'refuse';

export interface EditedJson<T> {
  value: T;
  /** Of keys that are ignored. Each names the file and the line. */
  warnings: string[];
}

/**
 * Reads the file, or nothing if there is none. A key that a `z.strictObject` does not know is left out and warned of,
 * unless such keys are refused. Any other fault is a refusal that names the line.
 */
export function readEditedJson<T>(
  path: string,
  schema: z.ZodType<T>,
  unknownKeys?: UnknownKeys,
): EditedJson<T> | undefined {
  const text = readText(path, LARGEST_MB);
  return text === undefined ? undefined : parseEditedJson(path, text, schema, unknownKeys);
}

export function parseEditedJson<T>(
  path: string,
  text: string,
  schema: z.ZodType<T>,
  unknownKeys: UnknownKeys = 'warn',
): EditedJson<T> {
  const place = ({ offset }: { offset: number }) => `${path}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}`;
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0])
    throw new Refusal(`${place(errors[0])}: ${describeError(text, errors[0])}. Fix the file and try again.`);
  if (!root) throw new Refusal(`${path} is empty.`);

  const json: unknown = getNodeValue(root);
  const warnings = overriddenIn(root).map(
    (node) => `${place(node)}: ${quoted(keyOf(node))} is set again further down.`,
  );
  for (const issue of schema.safeParse(json).error?.issues ?? []) {
    if (issue.code !== 'unrecognized_keys' || unknownKeys === 'refuse') continue;
    for (const key of issue.keys) {
      delete valueAt(json, issue.path)?.[key];
      warnings.push(
        `${place(nearest(root, [...issue.path, key]))}: ${quoted(key)} is not a known key, and is ignored.`,
      );
    }
  }

  const { success, data, error } = schema.safeParse(json);
  if (success) return { value: data, warnings };
  const faults = error.issues
    .slice(0, 3)
    .map((issue) => `${place(nearest(root, pathOf(issue)))}: ${describeIssue(issue)}.`);
  throw new Refusal([...faults, ...warnings.slice(0, 3), 'Fix the file and try again.'].join(' '));
}

/** Writes only what differs between `before`, as it was read, and `after`. Comments and unknown keys stay. */
export function writeEditedJson(path: string, before: object, after: object, mode?: number): void {
  writeText(path, editJson(readText(path, LARGEST_MB), before, after), mode);
}

function describeError(text: string, { error, offset, length }: ParseError): string {
  const fault = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const lookalike = /[“”‘’'\u3000-\u303f\uff00-\uffef\u00a0]/.exec(text.slice(offset, offset + length))?.[0];
  const hint =
    lookalike && fault === 'invalid symbol' ? `. JSON takes plain " , : and spaces, not ${quoted(lookalike)}` : '';
  return `this is not JSON (${fault})${hint}`;
}

function pathOf(issue: z.core.$ZodIssue): PropertyKey[] {
  return issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const { message } = (issue.code === 'invalid_key' && issue.issues[0]) || issue;
  return issue.path.length > 0 ? `${head(issue.path.join('.'), 100)}: ${message}` : message;
}

function quoted(key: string): string {
  return JSON.stringify(head(key, 64));
}

/** The properties whose key comes again in the same object. */
function overriddenIn(node: Node): Node[] {
  const children = node.children ?? [];
  const last = new Map(node.type === 'object' ? children.map((property) => [keyOf(property), property]) : []);
  const isOverridden = (child: Node) => node.type === 'object' && last.get(keyOf(child)) !== child;
  return children.flatMap((child) => (isOverridden(child) ? child : overriddenIn(child)));
}

/** The node at the path, or the last one on the way there. */
function nearest(node: Node, [step, ...rest]: PropertyKey[]): Node {
  const next = typeof step === 'number' ? node.children?.[step] : propertyNamed(node, step)?.children?.[1];
  return next ? nearest(next, rest) : node;
}

function valueAt(json: unknown, path: PropertyKey[]): Record<PropertyKey, unknown> | undefined {
  type Parent = Record<PropertyKey, unknown> | undefined;
  return path.reduce((parent: Parent, step) => parent?.[step] as Parent, json as Parent);
}
