import { Box } from 'ink';
import { type Fill, Pane } from '../screen/layout.tsx';
import { bold, dim, type Line, widthOf } from '../screen/text.ts';
import { clamp } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';
import type { Describe } from './parts.ts';
import type { ViewProps } from './shape.ts';

interface Props extends ViewProps {
  list: Fill;
  describe: Describe;
  /** A third pane, across the bottom, where there is room for it. */
  below?: Fill;
  /** Its height, if not a share of the screen. */
  belowRows?: number;
  /** Where there is no third pane, this fills what the head of the details leaves. */
  inset?: Fill;
  /** The list is short, and its details deserve the room. */
  largeDetails?: boolean;
}

/** A list and the details of its selection: side by side on a wide screen, and else one above the other. */
export function ListWithDetails(props: Props) {
  const { store, shape, list, describe, below, inset, largeDetails } = props;
  if (!shape.hasRows) return <Pane flexGrow={1} fill={list} />;
  const bottom = bottomRows(props);
  const above = shape.rows - bottom;
  const least = largeDetails ? Math.round(above * 0.58) : clamp(Math.round(above * 0.4), 5, 14);
  const height = Math.max(least, above - shape.listRows);
  const width = Math.round(shape.width * (largeDetails ? 0.46 : 0.33));
  const details = headOfDetails(store, describe, bottom > 0 || shape.wide ? undefined : inset);
  return (
    <>
      <Box flexGrow={1} flexDirection={shape.wide ? 'row' : 'column'}>
        <Pane flexGrow={1} fill={list} />
        {shape.wide && <Pane width={width} fill={details} />}
        {!shape.wide && above >= 11 && shape.dialogRows === 0 && <Pane height={height} fill={details} />}
      </Box>
      {below && bottom > 0 && <Pane height={bottom} fill={below} />}
    </>
  );
}

function bottomRows({ shape: { rows, listRows, wide, dialogRows }, below, belowRows, largeDetails }: Props): number {
  if (!below) return 0;
  if (belowRows) return rows >= belowRows + 12 ? belowRows : 0;
  // It gets what a short list leaves. A dialog takes its rows from here, so that the list holds still.
  const detailRows = largeDetails ? 13 : 20;
  const needed = wide ? Math.max(listRows, detailRows) : listRows + detailRows;
  const share = Math.max(Math.round((rows + dialogRows) * 0.3) - dialogRows, rows - needed);
  return rows >= (wide ? 18 : 26) && share >= 3 ? share : 0;
}

export function headOfDetails(store: Store, describe: Describe, inset?: Fill): Fill {
  return ({ width, height }) => {
    const details = describe(store, width);
    if (!details) return { lines: [] };
    const { title, lines } = details;
    const more = dim(widthOf([bold(title)]) + 20 > width ? 'Enter' : 'Enter for more');
    const note = lines.length > height ? [more] : undefined;
    const head = lines.findIndex((line) => line.length === 0);
    const tail = inset && head > 0 && head < height ? inset({ width, height: height - head }) : undefined;
    const shown = tail?.lines.length ? [...lines.slice(0, head), ...tail.lines] : firstOf(lines, height);
    return { title: [bold(title)], note, lines: shown, streams: tail?.streams };
  };
}

/** As many as fit, but never a section's heading with nothing under it. */
function firstOf(lines: readonly Line[], height: number): readonly Line[] {
  const orphan = lines.length > height && lines[height - 2]?.length === 0 && lines[height - 1]?.[0]?.style.bold;
  return lines.slice(0, orphan ? height - 2 : height);
}
