// Ink lays the panes out and draws their borders, whenever the screen's shape changes. What is inside them is
// painted outside React: Ink takes tens of milliseconds over a full frame, and keeps every string it has measured.
import { Box, type BoxProps, type DOMElement, renderToString } from 'ink';
import { createContext, type ReactNode, useContext, useLayoutEffect, useRef } from 'react';
import type { Line } from './text.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Content {
  lines: readonly Line[];
  /** These two stand in the top border, at its left and right. */
  title?: Line;
  note?: Line;
}

/** Called for every frame, with the room inside the pane. */
export type Fill = (room: Size) => Content;

export interface Slot extends Size {
  x: number;
  y: number;
  fill: Fill;
}

export interface Layout {
  borders: string[];
  slots: Slot[];
}

const Slots = createContext<Slot[]>([]);

export function layOut(app: ReactNode, width: number): Layout {
  const slots: Slot[] = [];
  const borders = renderToString(<Slots value={slots}>{app}</Slots>, { columns: width }).split('\n');
  return { borders, slots };
}

type Props = BoxProps & { fill: Fill };

export function Pane({ fill, ...box }: Props) {
  return <Strip fill={fill} borderStyle="round" {...box} />;
}

/** A pane with no border. */
export function Strip({ fill, ...box }: Props) {
  const slots = useContext(Slots);
  const inside = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    if (inside.current) slots.push({ ...placeOf(inside.current), fill });
  });
  return (
    <Box paddingX={1} flexShrink={0} {...box}>
      <Box ref={inside} flexGrow={1} />
    </Box>
  );
}

function placeOf(element: DOMElement): Omit<Slot, 'fill'> {
  const { width = 0, height = 0 } = element.yogaNode?.getComputedLayout() ?? {};
  const place = { x: 0, y: 0, width, height };
  for (let node: DOMElement | undefined = element; node; node = node.parentNode) {
    place.x += node.yogaNode?.getComputedLeft() ?? 0;
    place.y += node.yogaNode?.getComputedTop() ?? 0;
  }
  return place;
}
