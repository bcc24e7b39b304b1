// Class diagrams and entity-relationship diagrams.
import { checked, DIRECTION, escaped, type Fix, form, type Grammar, mapStatements, STYLE, WORD } from './grammar.ts';

const CLOSE = /^\}$/;
const QUOTED = '"[^"]*"';

const CLASS = `(?!(?:class|note|namespace|style|link|click|call|callback|href|o)\\b)(?:${WORD}|\`[^\`]+\`)(?:~[\\w, ]+~)?`;
const RELATION = `(?: *${QUOTED})? *(?:<\\||[<*]| o)?(?:--|\\.\\.)(?:\\|>|[>*]|o )? *(?:${QUOTED} *)?`;
const LABEL = ' *:(?:[^:;]|(?<=#\\w+);)+';
const DECLARATION = `class +${CLASS}(?:\\["[^"]+"\\])?(?::::\\w+)?`;
const LABELLED = form(`(${CLASS}(?:${RELATION}${CLASS})? *:)(?!::)(.+)`);

const CLASSES: Grammar = {
  statements: [
    form(`${CLASS}${RELATION}${CLASS}(?:${LABEL})?|${CLASS}${LABEL}`),
    form(`${DECLARATION}(?: *\\{[^{}]*\\})?|<<\\w+>> *${CLASS}|note (?:for ${CLASS} )?${QUOTED}`),
    DIRECTION,
    STYLE,
  ],
  blocks: [{ open: form(`${DECLARATION} *\\{`), close: CLOSE, only: [/^[^{}]+$/] }],
};

export const fixClasses: Fix = (lines) => {
  let inBody = false;
  const fixed = mapStatements(lines, (statement) => {
    inBody = inBody ? statement !== '}' : statement.endsWith('{');
    return inBody ? statement : statement.replace(LABELLED, (_, lead, text) => lead + escaped(text, ':;'));
  });
  return checked(fixed, CLASSES);
};

const KEYWORD = '(?:to|one|many|u|class|classDef|style|end|subgraph)(?![\\w-])';
const NAME = `(?!${KEYWORD})[\\p{L}_][\\p{L}\\d_-]*`;
const ENTITY = `(?:${NAME}|"[^"%\\\\]+")`;
const CARDINALITY = ' +(?:\\|[|o]|\\}[|o])(?:--|\\.\\.)(?:[|o]\\||[|o]\\{) +';
const RELATIONSHIP = form(`(${ENTITY}${CARDINALITY}${ENTITY})(?: *: *(.*))?`, 'i');
const SAFE_LABEL = form(`${NAME}|${QUOTED}`, 'i');
const FIELD = '(?![PFU]K\\b)[\\p{L}_][\\p{L}\\d_()[\\]-]*';

const ENTITIES: Grammar = {
  statements: [form(`${ENTITY}(?:${CARDINALITY}${ENTITY} *: *(?:${NAME}|${QUOTED}))?`, 'i'), DIRECTION],
  blocks: [
    {
      open: form(`${ENTITY}(?:\\[${ENTITY}\\])? *\\{`, 'i'),
      close: CLOSE,
      only: [form(`${FIELD} +${FIELD}(?: +[PFU]K(?:, *[PFU]K)*)?(?: +${QUOTED})?`, 'i')],
    },
  ],
};

/** A relationship needs a label, which is one word or in quotes. */
export const fixEntities: Fix = (lines) => {
  const fixed = mapStatements(lines, (statement) => {
    const [, relationship, label = ''] = RELATIONSHIP.exec(statement) ?? [];
    return !relationship || SAFE_LABEL.test(label) ? statement : `${relationship} : "${escaped(label, '"')}"`;
  });
  return checked(fixed, ENTITIES);
};
