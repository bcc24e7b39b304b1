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
  /** It changes with every new log line. */
  streams?: boolean;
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

// Ink draws borders in ASCII stand-ins, since measuring any other character has it compile a pattern of every emoji,
// which takes longer than Node takes to start.
const ROUND = border('[]{}~|');
const DOUBLE = border('<>()=!');
const STAND_INS = '[]{}~|<>()=!';
const DRAWN = '╭╮╰╯─│╔╗╚╝═║';

function border([topLeft = '', topRight = '', bottomLeft = '', bottomRight = '', top = '', left = '']: string) {
  return { topLeft, topRight, bottomLeft, bottomRight, top, bottom: top, left, right: left };
}

const Slots = createContext<Slot[]>([]);

export function layOut(app: ReactNode, width: number): Layout {
  const slots: Slot[] = [];
  const drawn = renderToString(<Slots value={slots}>{app}</Slots>, { columns: width });
  return { borders: drawn.replace(/\S/g, (mark) => DRAWN[STAND_INS.indexOf(mark)] ?? mark).split('\n'), slots };
}

type Props = BoxProps & { fill: Fill };

export function Pane({ fill, emphatic, ...box }: Props & { emphatic?: boolean }) {
  return <Strip fill={fill} borderStyle={emphatic ? DOUBLE : ROUND} {...box} />;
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
