import { whyNoStart } from '../keymap/move-keys.ts';
import { Pane } from '../screen/layout.tsx';
import { bold, wrap } from '../screen/text.ts';
import type { Store } from '../store/store.ts';
import type { ViewProps } from './shape.ts';

export function NoSupervisor({ store }: ViewProps) {
  const heading = () => bold(store.link.problem ? 'The supervisor cannot be used.' : 'No supervisor is running.');
  return (
    <Pane
      flexGrow={1}
      paddingX={4}
      paddingY={2}
      fill={({ width }) => ({ lines: [[heading()], [], ...wrap(store.link.problem ?? advice(store), width)] })}
    />
  );
}

function advice(store: Store): string {
  const how = whyNoStart(store) ?? 'Press s to start one now. It keeps running when you quit.';
  return `${how}\nTo have one start at every login, run: ccloop service install\n\nThis screen connects as soon as one appears.`;
}
