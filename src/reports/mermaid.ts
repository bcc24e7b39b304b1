import { stretchesOf } from '../text/fences.ts';
import { mendFlowchart } from './mermaid-flowchart.ts';

const FLOWCHART = /^\s*(?:flowchart|graph)\b/;

/** Mends the flowcharts that GitHub would fail to draw, and shows one that cannot be mended safely as plain code. */
export function mendDiagrams(markdown: string): string {
  return stretchesOf(markdown)
    .flatMap(({ lines, fence }) => {
      const start = lines.findIndex((line) => FLOWCHART.test(line));
      if (fence?.language !== 'mermaid' || start < 0) return lines;
      const mended = mendFlowchart(lines.slice(start, -1));
      if (mended) return [...lines.slice(0, start), ...mended, ...lines.slice(-1)];
      return lines.map((line, at) => (at === 0 ? line.replace(/mermaid/i, 'text') : line));
    })
    .join('\n');
}
