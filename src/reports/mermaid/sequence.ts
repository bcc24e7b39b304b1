import { checked, escaped, type Fix, form, type Grammar, mapStatements, statementsOf, WORD } from './grammar.ts';

const KEYWORD =
  '(?:end|loop|alt|else|opt|par|and|rect|box|note|over|off|title|links?|details|properties|create|destroy|break|critical|option|participant|actor|autonumber|(?:de)?activate)(?!\\w)';
const NAME = `(?!${KEYWORD}|\\d+(?!\\S))${WORD}(?:(?:[ .]|-(?!x))${WORD})*`;
const ARROW = '(?:<<--?>>|--?(?:>>|>|x|\\)))';
const TEXT = '(?:[^;]|(?<=#\\w+);)';

const MESSAGE = form(`(?<from>${NAME}) *${ARROW} *(?<sign>[+-]?) *(?<to>${NAME}) *:${TEXT}+`, 'i');
const ACTIVATION = form(`(?<verb>(?:de)?activate) +(?<name>${NAME})`, 'i');
const PARTICIPANT = form(`(?:participant|actor) +(?:${NAME}|"[^"<>:,;@-]+")(?: +as +${TEXT}+)?`, 'i');
const END = /^end$/i;
/** What comes before a statement's free text. */
const LEAD = /^(?:(?:loop|alt|else|opt|par|and|break|critical|option|title:?) |(?:participant|actor) .+? as |[^:]+:)/i;

const GRAMMAR: Grammar = {
  statements: [
    MESSAGE,
    ACTIVATION,
    PARTICIPANT,
    form(`note +(?:(?:left|right) of +${NAME}|over +${NAME}(?: *, *${NAME})?) *:${TEXT}+`, 'i'),
    form(`autonumber(?: \\d+){0,2}|autonumber off|title:? ${TEXT}+`),
  ],
  blocks: [
    { open: labelled('loop|opt|break|rect'), close: END },
    { open: labelled('alt'), close: END, also: [labelled('else')] },
    { open: labelled('par'), close: END, also: [labelled('and')] },
    { open: labelled('critical'), close: END, also: [labelled('option')] },
    { open: labelled('box'), close: END, only: [PARTICIPANT] },
  ],
};

export const fixSequence: Fix = (lines) => {
  const fixed = mapStatements(lines, fixStatement);
  return endsOnlyActivations(statementsOf(fixed)) ? checked(fixed, GRAMMAR) : undefined;
};

/** A semicolon ends a statement and `#` starts a comment, even in the middle of a message. */
function fixStatement(statement: string): string | string[] {
  const parts = statement.split(/(?<![#&]\w+); */).filter(Boolean);
  const isSeveral = parts.length > 1 && parts.every((part) => MESSAGE.test(part));
  if (isSeveral || parts.length === 1) return parts.map(withSafeText);
  return withSafeText(statement);
}

function withSafeText(statement: string): string {
  const [lead = statement] = LEAD.exec(statement) ?? [];
  return lead + escaped(statement.slice(lead.length), ';#');
}

/** Mermaid refuses to deactivate a participant that is not active. */
function endsOnlyActivations(statements: string[]): boolean {
  const active = new Map<string | undefined, number>();
  return statements.every((statement) => {
    const { from, sign, to, verb, name } = (MESSAGE.exec(statement) ?? ACTIVATION.exec(statement))?.groups ?? {};
    if (!sign && !verb) return true;
    const starts = sign === '+' || verb?.toLowerCase() === 'activate';
    const who = name ?? (starts ? to : from);
    const depth = (active.get(who) ?? 0) + (starts ? 1 : -1);
    active.set(who, depth);
    return depth >= 0;
  });
}

function labelled(keywords: string): RegExp {
  return form(`(?:${keywords})(?: ${TEXT}*)?`, 'i');
}
