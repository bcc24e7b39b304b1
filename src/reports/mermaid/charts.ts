// The kinds of diagram that are little more than a list.
import { checked, escaped, type Fix, form, mapStatements, statementsOf } from './grammar.ts';

const TITLE = /^title [^#;]+$/;
const SECTION = /^section [^#:;]+$/;

export const fixPie: Fix = (lines) => {
  const slice = /^(?!title )"?(.+?)"?( *: *\d+(?:\.\d+)?) ?%?$/;
  const fixed = mapStatements(lines, (statement) =>
    statement.replace(slice, (_, label, value) => `"${escaped(label, '"')}"${value}`),
  );
  return checked(fixed, { statements: [/^title .|^showData$/, /^"[^"\\]+" *: *\d+(?:\.\d+)?$/] });
};

export const fixGantt: Fix = (lines) => {
  const setting = /^(?:title|section|dateFormat|axisFormat|tickInterval|excludes|includes|todayMarker) [^#;]+$/;
  const when = '(?:\\d[\\w:./ -]*|(?:after|until)(?: [\\w-]+)+)';
  const task = form(`[^:#;]+: *(?:(?:done|active|crit|milestone) *, *)*(?:(?:[\\w-]+ *, *)?${when} *, *)?${when}`);
  return checked(lines, { statements: [setting, task] });
};

export const fixJourney: Fix = (lines) =>
  checked(lines, { statements: [TITLE, SECTION, /^[^#:;]+: *\d+(?: *:[^#:;]+)?$/] });

/** A colon parts a period from its events, so one in a time of day must be escaped. */
export const fixTimeline: Fix = (lines) => {
  const fixed = mapStatements(lines, (statement) =>
    statement.startsWith('title ') ? statement : statement.replace(/:(?! )/g, '#58;'),
  );
  if (
    statementsOf(lines)
      .find((line) => !/^(?:title|section) /.test(line))
      ?.startsWith(':')
  )
    return undefined;
  const text = '(?:[^#:;]|#\\d+;)+';
  return checked(fixed, { statements: [TITLE, form(`(?:${text})?(?:: ${text})*`)] });
};

/** It has one root, and brackets only as the shape of a node. */
export const fixMindmap: Fix = (lines) => {
  const [root = 0, ...depths] = lines
    .filter((line) => statementsOf([line]).length > 0)
    .map((line) => line.search(/\S/));
  const text = '(?:"[^"]+"|[^()[\\]{}"]+)';
  const node = form(`[^()[\\]{}]*(?:\\(\\(${text}\\)\\)|\\(${text}\\)|\\[${text}\\]|\\{\\{${text}\\}\\})?`);
  return depths.every((depth) => depth > root) ? checked(lines, { statements: [node] }) : undefined;
};

/** Mermaid replays the history, and refuses what git would. */
export const fixGitGraph: Fix = (lines) => {
  const options = '(?: +(?:(?:id|tag): *"[^"\\\\]*"|type: *(?:NORMAL|REVERSE|HIGHLIGHT)))*';
  const branch = '(?:[A-Za-z](?:[\\w./-]*\\w)?|"[^"]+")';
  const statement = form(`(?:commit|merge ${branch})${options}|(?:branch|checkout|switch) ${branch}`);
  const heads = new Map([['main', 0]]);
  let current = 'main';
  const isPossible = statementsOf(lines).every((line, at) => {
    const [verb, name = ''] = line.replaceAll('"', '').split(' ');
    const [ours = 0, theirs] = [heads.get(current), heads.get(name)];
    if (verb === 'commit' || verb === 'merge') heads.set(current, at + 1);
    else current = name;
    if (verb === 'branch') heads.set(name, ours);
    if (verb === 'merge') return ours > 0 && !!theirs && theirs !== ours;
    return verb === 'commit' || (verb === 'branch') === (theirs === undefined);
  });
  return isPossible ? checked(lines, { statements: [statement] }) : undefined;
};
