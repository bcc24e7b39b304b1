import { checked, DIRECTION, escaped, type Fix, form, type Grammar, mapStatements, STYLE, WORD } from './grammar.ts';

const ID = `(?!(?:state|note|class|classDef|style|scale|default|click|href)(?!\\w))${WORD}(?:\\.${WORD})*`;
const STATE = `(?:\\[\\*\\]|${ID})(?::::\\w+)?`;
const TEXT = '(?:[^:;]|(?<=#\\w+);)+';
const NOTE = `note (?:left|right) of +${ID}`;
const SAFE_STATE = form(STATE, 'i');

const WRITTEN = '"[^"]+"|[^":>{}|]+?(?::::\\w+)?';
const TRANSITION = form(`(?<from>${WRITTEN})(?<arrow> *--?> *)(?<to>${WRITTEN})(?:(?<colon> *:)(?<text>.+)|;)?`);
const DESCRIPTION = form(`(?<lead>note (?:left|right) of +)?(?<name>${WRITTEN})(?<colon> *:(?!::))(?<text>.+)`);

const GRAMMAR: Grammar = {
  statements: [
    form(`${STATE}(?: *--> *${STATE})?(?: *:${TEXT})?|${NOTE} *:${TEXT}`, 'i'),
    form(`state +(?:"[^"]+" +as +${ID}|${ID}(?: +<<(?:fork|join|choice)>>)?)`, 'i'),
    /^class \w+(?:, ?\w+)* \w+$|^hide empty description$/,
    DIRECTION,
    STYLE,
  ],
  blocks: [
    { open: form(`state +(?:"[^"]+" +as +)?${ID} *\\{`, 'i'), close: /^\}$/, also: [/^--$/] },
    { open: form(NOTE, 'i'), close: /^end note$/, only: [/^[^:]/] },
  ],
};

/** A name in quotes, or with a space or a dash, gets an id, which is declared where it is first used. */
export const fixStates: Fix = (lines) => {
  const ids = new Map<string, string>();
  let prefix = 's';
  while (lines.some((line) => new RegExp(`\\b${prefix}\\d`).test(line))) prefix += '_';
  let inNote = false;

  const fixed = mapStatements(lines, (statement) => {
    inNote = inNote ? statement !== 'end note' : /^note [^:]+$/i.test(statement);
    const declarations: string[] = [];
    const idOf = (written: string): string => {
      const name = written.replace(/^"|"$/g, '');
      if (SAFE_STATE.test(name)) return name;
      const id = ids.get(name) ?? `${prefix}${ids.size + 1}`;
      if (!ids.has(name)) declarations.push(`state "${name}" as ${id}`);
      ids.set(name, id);
      return id;
    };
    const changed = inNote || STYLE.test(statement) ? statement : fixStatement(statement, idOf);
    return [...declarations, changed];
  });
  return checked(fixed, GRAMMAR);
};

function fixStatement(statement: string, idOf: (name: string) => string): string {
  const parts = (TRANSITION.exec(statement) ?? DESCRIPTION.exec(statement))?.groups;
  if (!parts) return statement;
  const { from = '', arrow, to = '', lead = '', name = '', colon = '', text = '' } = parts;
  const subject = arrow ? idOf(from) + arrow.replace(/-+/, '--') + idOf(to) : lead + idOf(name);
  return subject + colon + escaped(text, ':;');
}
