import { Box } from 'ink';
import { type Fill, Pane } from '../screen/layout.tsx';
import { bold, dim } from '../screen/text.ts';
import { clamp } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';
import type { Describe } from './parts.ts';
import type { ViewProps } from './shape.ts';

interface Props extends ViewProps {
  list: Fill;
  describe: Describe;
  /** A third pane, across the bottom, where there is room for it. */
  below?: Fill;
  /** It is worth squeezing the other two for this many rows. */
  belowRows?: number;
  /** The list is short, and its details deserve the room. */
  roomyDetails?: boolean;
}

/** A list and the details of its selection: side by side on a wide screen, and else one above the other. */
export function Browser({ store, shape, list, describe, below, belowRows, roomyDetails }: Props) {
  const { rows, wide, dialogRows } = shape;
  const fits = rows >= (belowRows ? belowRows + 12 : wide ? 18 : 26);
  // A dialog takes its rows from the bottom pane, so that the list holds still.
  const bottom = below && fits ? Math.max(belowRows ?? 0, Math.round((rows + dialogRows) * 0.3) - dialogRows) : 0;
  const above = bottom >= 3 ? rows - bottom : rows;
  const stacked = roomyDetails ? Math.round(above * 0.58) : clamp(Math.round(above * 0.36), 5, 14);
  const place = wide ? { width: Math.round(shape.width * (roomyDetails ? 0.48 : 0.36)) } : { height: stacked };
  return (
    <>
      <Box flexGrow={1} flexDirection={wide ? 'row' : 'column'}>
        <Pane flexGrow={1} fill={list} />
        {(wide || (above >= 12 && dialogRows === 0)) && <Pane {...place} fill={glimpse(store, describe)} />}
      </Box>
      {below && bottom >= 3 && <Pane height={bottom} fill={below} />}
    </>
  );
}

function glimpse(store: Store, describe: Describe): Fill {
  return ({ width, height }) => {
    const details = describe(store, width);
    if (!details) return { lines: [] };
    const note = details.lines.length > height ? [dim('Enter for more')] : undefined;
    return { title: [bold(details.title)], note, lines: details.lines };
  };
}
