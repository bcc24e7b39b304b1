// Ink lays the panes out, whenever the screen's shape changes. They are painted outside React: Ink takes tens of
// milliseconds over a full frame, and keeps every string it has measured.
import './without-fetch.ts';
import { Box, type BoxProps, type DOMElement, renderToString } from 'ink';
import { createContext, type ReactNode, useContext, useLayoutEffect, useRef } from 'react';
import type { Line } from './text.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Area extends Size {
  x: number;
  y: number;
}

export interface Content {
  lines: readonly Line[];
  /** These two stand in the top border, at its left and right. */
  title?: Line;
  note?: Line;
  /** It changes with every new log line. */
  streams?: boolean;
}

/** Called for every frame, with the size inside the pane. */
export type Fill = (size: Size) => Content;

export interface Slot extends Area {
  fill: Fill;
}

export interface Layout {
  /** One string a row of the screen. */
  borders: string[];
  slots: Slot[];
}

type Border = '╭─╮│╰╯' | '╔═╗║╚╝';

const Drawing = createContext<Layout>({ borders: [], slots: [] });

export function layOut(app: ReactNode, size: Size): Layout {
  const layout: Layout = { borders: Array(size.height).fill(' '.repeat(size.width)), slots: [] };
  // An absolute box gives its parent no height, which leaves Ink no cell to draw.
  renderToString(
    <Drawing value={layout}>
      <Box position="absolute" flexDirection="column" {...size}>
        {app}
      </Box>
    </Drawing>,
    { columns: size.width },
  );
  return layout;
}

type Props = BoxProps & { fill: Fill };

export function Pane({ emphatic, ...props }: Props & { emphatic?: boolean }) {
  return <Strip border={emphatic ? '╔═╗║╚╝' : '╭─╮│╰╯'} paddingX={2} paddingY={1} {...props} />;
}

/** A pane with no border, unless one is given to run through its outermost cells. */
export function Strip({ fill, border, ...box }: Props & { border?: Border }) {
  const { borders, slots } = useContext(Drawing);
  const inside = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    if (!inside.current) return;
    slots.push({ ...areaOf(inside.current), fill });
    if (border) outline(borders, areaOf(inside.current.parentNode), border);
  });
  return (
    <Box paddingX={1} flexShrink={0} {...box}>
      <Box ref={inside} flexGrow={1} />
    </Box>
  );
}

function areaOf(element: DOMElement | undefined): Area {
  const { width = 0, height = 0 } = element?.yogaNode?.getComputedLayout() ?? {};
  const area = { x: 0, y: 0, width, height };
  for (let node = element; node; node = node.parentNode) {
    area.x += node.yogaNode?.getComputedLeft() ?? 0;
    area.y += node.yogaNode?.getComputedTop() ?? 0;
  }
  return area;
}

function outline(rows: string[], { x, y, width, height }: Area, border: Border): void {
  const [topLeft, level = '', topRight, upright, bottomLeft, bottomRight] = border;
  const [edge, hollow] = [level.repeat(width - 2), ' '.repeat(width - 2)];
  const sides = Array(height - 2).fill(upright + hollow + upright);
  for (const [index, drawn] of [topLeft + edge + topRight, ...sides, bottomLeft + edge + bottomRight].entries()) {
    const row = rows[y + index];
    if (row) rows[y + index] = row.slice(0, x) + drawn + row.slice(x + width);
  }
}
