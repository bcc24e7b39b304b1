import { Box } from 'ink';
import type { ReactNode } from 'react';
import { Pane, type Size, Strip } from '../screen/layout.tsx';
import { SMALLEST } from '../screen/smallest.ts';
import { wrap } from '../screen/text.ts';
import type { Store } from '../store/store.ts';
import { Accounts } from './accounts.tsx';
import { Backups } from './backups.tsx';
import { bannerLines, footerLine, headerLine, statusLines } from './bars.ts';
import { dialogContent } from './dialog.ts';
import { Digest } from './digest.tsx';
import { Instances } from './instances.tsx';
import { Issues } from './issues.tsx';
import { Logs } from './logs.tsx';
import { NoSupervisor } from './no-supervisor.tsx';
import { Reader } from './reader.tsx';
import { Runs } from './runs.tsx';
import type { Shape } from './shape.ts';

const BODIES = {
  Issues,
  Instances,
  Accounts,
  Backups,
  Runs,
  Logs,
  Digest,
  reader: Reader,
  'no supervisor': NoSupervisor,
};

export function app(store: Store, shape: Shape): ReactNode {
  if (shape.showing === 'too small') return <TooSmall {...shape} />;
  const Body = BODIES[shape.showing];
  return (
    <>
      <Strip height={1} fill={({ width }) => ({ lines: [headerLine(store, width)] })} />
      <Strip height={shape.bannerRows} fill={() => ({ lines: bannerLines(store) })} />
      <Box flexDirection="column" height={shape.rows} flexShrink={0}>
        <Body store={store} shape={shape} />
      </Box>
      {shape.dialogRows > 0 && <Pane height={shape.dialogRows} emphatic fill={dialogContent(store)} />}
      <Strip height={shape.statusRows} fill={({ width }) => ({ lines: statusLines(store, width) })} />
      <Strip height={1} fill={({ width }) => ({ lines: [footerLine(store, width)] })} />
    </>
  );
}

function TooSmall(size: Size) {
  const notice = [
    `Too small: ${size.width}x${size.height}`,
    `ccloop needs ${SMALLEST.width}x${SMALLEST.height}. q quits.`,
  ];
  return <Strip flexGrow={1} fill={({ width }) => ({ lines: wrap(notice.join('\n'), width) })} />;
}
