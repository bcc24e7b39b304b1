import type { Define } from './command.ts';

interface Entry {
  summary: string;
  load(): Promise<{ define: Define }>;
}

/** Only the command that is called gets loaded, which keeps `ccloop status` quick. */
export const COMMANDS: Record<string, Entry> = {
  ui: { summary: 'Open the console', load: () => import('./commands/ui.ts') },
};
