import { isTooSmall } from '../screen/smallest.ts';
import type { Store, View } from '../store/store.ts';
import { bannerLines, statusLines } from './bars.ts';
import { dialogLines } from './dialog.ts';

/** Everything that the layout depends on. React runs again only when this changes. */
export interface Shape {
  width: number;
  height: number;
  showing: View | 'reader' | 'too small' | 'no supervisor';
  bannerRows: number;
  statusRows: number;
  dialogRows: number;
  /** What is left for the view. */
  rows: number;
  /** What the view's list needs, with its border and heading. It grows in steps, so that panes seldom move. */
  listRows: number;
  /** Whether details fit beside the list. */
  wide: boolean;
  /** With no rows there are no details. A filter that matches nothing does not count, or the panes would jump as it is typed. */
  hasRows: boolean;
}

export interface ViewProps {
  store: Store;
  shape: Shape;
}

const HEADER_AND_FOOTER = 2;
const LEAST_FOR_VIEW = 4;
const LIST_STEP = 3;

export function shapeOf(store: Store): Shape {
  const { width, height } = store.size;
  const bannerRows = bannerLines(store).length;
  const statusRows = statusLines(store, width - 2).length;
  const free = height - HEADER_AND_FOOTER - bannerRows - statusRows;
  const dialogRows = store.dialog
    ? Math.min(dialogLines(store.dialog, width - 4).length + 2, free - LEAST_FOR_VIEW)
    : 0;
  const rows = free - dialogRows;
  const listRows = Math.min(height, 3 + LIST_STEP * Math.max(1, Math.ceil((store.list?.total ?? 0) / LIST_STEP)));
  const wide = width >= 120;
  const hasRows = Boolean(store.list?.rows.length || store.list?.filter);
  return { width, height, showing: showing(store), bannerRows, statusRows, dialogRows, rows, listRows, wide, hasRows };
}

function showing(store: Store): Shape['showing'] {
  if (isTooSmall(store.size)) return 'too small';
  if (store.reader) return 'reader';
  return store.link.state === 'offline' && !store.overview.supervisor ? 'no supervisor' : store.view;
}
