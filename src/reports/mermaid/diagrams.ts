// Mermaid's own parser needs a browser and is larger than ccloop, so each kind of diagram has a cautious grammar here.
import { stretchesOf } from '../../text/fences.ts';
import { fixGantt, fixGitGraph, fixJourney, fixMindmap, fixPie, fixTimeline } from './charts.ts';
import { fixFlowchart } from './flowchart.ts';
import type { Fix } from './grammar.ts';
import { fixClasses, fixEntities } from './models.ts';
import { fixSequence } from './sequence.ts';
import { fixStates } from './states.ts';

/** Reading a line takes time quadratic in its length, and no diagram that people can read has a longer one. */
const LONGEST_LINE = 1000;

/** By their first line. */
const KINDS: [RegExp, Fix][] = [
  [/^sequenceDiagram$/, fixSequence],
  [/^stateDiagram(?:-v2)?$/, fixStates],
  [/^classDiagram(?:-v2)?$/, fixClasses],
  [/^erDiagram$/, fixEntities],
  [/^pie(?: showData)?(?: title .+)?$/, fixPie],
  [/^gantt$/, fixGantt],
  [/^journey$/, fixJourney],
  [/^timeline$/, fixTimeline],
  [/^mindmap$/, fixMindmap],
  [/^gitGraph(?: (?:LR|TB|BT):|:)?$/, fixGitGraph],
];
const FLOWCHART = /^(?:flowchart|graph)\b/;

/** Fixes the diagrams that GitHub would fail to draw, and shows one that is not understood as plain code. */
export function fixDiagrams(markdown: string): string {
  return stretchesOf(markdown)
    .flatMap(({ lines, fence }) => {
      if (fence?.language !== 'mermaid') return lines;
      const [opening = '', ...rest] = lines;
      const fixed = fixDiagram(rest.slice(0, -1));
      return fixed ? [opening, ...fixed, ...rest.slice(-1)] : [opening.replace(/mermaid/i, 'text'), ...rest];
    })
    .join('\n');
}

function fixDiagram(lines: string[]): string[] | undefined {
  if (lines.some((line) => line.length > LONGEST_LINE)) return undefined;
  const trimmed = lines.map((line) => line.trim());
  const frontMatterEnd = trimmed[0] === '---' ? trimmed.indexOf('---', 1) : -1;
  const at = trimmed.findIndex((line, index) => index > frontMatterEnd && line !== '' && !line.startsWith('%%'));
  const header = trimmed[at] ?? '';
  const [start, fix] = FLOWCHART.test(header)
    ? [at, fixFlowchart]
    : [at + 1, KINDS.find(([form]) => form.test(header))?.[1]];
  const fixed = fix?.(lines.slice(start));
  return fixed && [...lines.slice(0, start), ...fixed];
}
