import { stretchesOf } from '../text/fences.ts';
import { fixFlowchart } from './mermaid-flowchart.ts';

const FLOWCHART = /^\s*(?:flowchart|graph)\b/;

/** Fixes the flowcharts that GitHub would fail to draw, and shows one that cannot be fixed safely as plain code. */
export function fixDiagrams(markdown: string): string {
  return stretchesOf(markdown)
    .flatMap(({ lines, fence }) => {
      const start = lines.findIndex((line) => FLOWCHART.test(line));
      if (fence?.language !== 'mermaid' || start < 0) return lines;
      const fixed = fixFlowchart(lines.slice(start, -1));
      if (fixed) return [...lines.slice(0, start), ...fixed, ...lines.slice(-1)];
      return lines.map((line, at) => (at === 0 ? line.replace(/mermaid/i, 'text') : line));
    })
    .join('\n');
}
