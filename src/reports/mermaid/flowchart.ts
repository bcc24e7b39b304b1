const SAFE_ID = /^(?!(?:end|graph|flowchart|subgraph|class|style|call|click|href)$)\w+$/;
const ID = /[\p{L}\p{N}_]+(?:[-./][\p{L}\p{N}_]+)*/u.source;
const LINK = /[<ox]?(?:-{2,}[->ox]|={2,}[=>ox]|-?\.+-[>ox]?|~{3,})/.source;
const AFTER_NODE = `(?=(?::::\\w+)?\\s*(?:$|;|&|[<ox]?(?:--|==|-\\.|~~~)))`;
const SHAPE = `(?<open>\\(\\(\\(|\\(\\(|\\(\\[|\\[\\[|\\[\\(|\\{\\{|[[({>])(?<text>".*?"|.*?)(?<close>[\\])}]{1,3})`;
const NODE = new RegExp(`^(?<space>\\s*)(?<id>${ID})(?:${SHAPE})?${AFTER_NODE}(?<style>:::\\w+)?`, 'u');
const JOINT = new RegExp(
  `^(?<start>\\s*(?:${LINK}\\s*\\||<?(?:--|==|-\\.)(?![-=>.]|[ox] ) ?))(?<text>.*?)(?<end>\\|| ?${LINK})|^\\s*(?:${LINK}|&|;)`,
);
const HEADER = /^\s*(?:flowchart|graph)(?: +\w\w)?;?/;
const NO_NODES = /^\s*(?:$|%%|(?:end|direction|classDef|linkStyle|accTitle|accDescr)(?![\w-]))/;
const NAMES_NODES = /^(\s*(?:style|class|click) +)(\S+)/;
const BAD_STYLE = /^\s*(?:style|classDef|linkStyle) .*["|<>(){}@]/;
/**
 * A slash opens a slanted shape, which a path never closes. The outbound filter may put brackets in place of a path or
 * an address.
 */
const NEEDS_QUOTES = /["()[\]{}@|]|^\/.*[^/\\]$|\s\/\w|\d\.\d+\.\d+\.\d/;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '>': ']' };
const SUBGRAPH = /^(\s*subgraph +)(.*)/;

/** New names for unsafe ids. No id of the diagram starts with the prefix and a digit. */
interface Renaming {
  ids: Map<string, string>;
  prefix: string;
}

/** The lines with safe ids and quoted text, or nothing if a line that needs fixing is not understood. */
export function fixFlowchart(lines: string[]): string[] | undefined {
  const count = (form: RegExp): number => lines.filter((line) => form.test(line)).length;
  if (count(SUBGRAPH) !== count(/^\s*end;?\s*$/)) return undefined;
  const prefix = ['n', 'node_'].find((start) => !lines.some((line) => new RegExp(`\\b${start}\\d`).test(line)));
  if (!prefix) return undefined;
  const renaming: Renaming = { ids: new Map(), prefix };
  const fixed = lines.map((line) => fixLine(line, renaming));
  if (!fixed.every((line) => line !== undefined)) return undefined;
  const renamed = (ids: string) => ids.split(',').map((id) => renaming.ids.get(id) ?? id);
  return fixed.map((line) => line.replace(NAMES_NODES, (_, start: string, ids: string) => start + renamed(ids).join()));
}

function fixLine(line: string, renaming: Renaming): string | undefined {
  if (BAD_STYLE.test(line)) return undefined;
  if (NO_NODES.test(line) || NAMES_NODES.test(line)) return line;
  const [, keyword, title] = SUBGRAPH.exec(line) ?? [];
  if (keyword && title) {
    const asNode = title.replace(' [', '[');
    const fixed = fixStatement(asNode, renaming) ?? asNode;
    return fixed === asNode ? line : keyword + fixed;
  }
  const [header = ''] = HEADER.exec(line) ?? [];
  const statement = fixStatement(line.slice(header.length), renaming);
  if (statement !== undefined) return header + statement;
  // Newer syntax, such as `A@{ shape: cyl }`, is not ours to judge.
  return /^\s*\w+@\{.*\}\s*$/.test(line) ? line : undefined;
}

/** Nodes and the joints between them, in turn. */
function fixStatement(statement: string, renaming: Renaming): string | undefined {
  let [fixed, rest] = ['', statement];
  let endsInLink = false;
  for (let atNode = true; rest.trim() !== ''; atNode = !atNode) {
    const match = (atNode ? NODE : JOINT).exec(rest);
    if (!match?.groups) return undefined;
    const { start, text = '', end, open, close } = match.groups;
    if (open && CLOSERS[open.charAt(0)] !== close?.at(-1)) return undefined;
    if (atNode) fixed += fixNode(match.groups, renaming);
    else fixed += start ? start + safeText(text) + end : match[0];
    rest = rest.slice(match[0].length);
    endsInLink = !atNode && match[0].trim() !== ';';
  }
  return endsInLink ? undefined : fixed + rest;
}

function fixNode(parts: Record<string, string | undefined>, { ids, prefix }: Renaming): string {
  const { space, id = '', open, text = '', close = '', style = '' } = parts;
  // In `A[call(x)]` only the last bracket closes the node.
  const spare = Math.max(0, close.length - (open?.length ?? 0));
  const shape = open ? open + safeText(text + close.slice(0, spare)) + close.slice(spare) : '';
  if (SAFE_ID.test(id)) return space + id + shape + style;
  const isNew = !ids.has(id);
  if (isNew) ids.set(id, `${prefix}${ids.size + 1}`);
  return `${space}${ids.get(id)}${shape || (isNew ? `["${id}"]` : '')}${style}`;
}

function safeText(text: string): string {
  const bare = text.trim();
  if (/^"[^"]*"$/.test(bare) || !NEEDS_QUOTES.test(bare)) return text;
  const inner = /^"(?:[^"]*\s"|[^"]*\\"|[^"]*[^"\s]"[^"\s]).*"$/.test(bare) ? bare.slice(1, -1) : bare;
  return `"${inner.replace(/\\?"/g, '#quot;')}"`;
}
