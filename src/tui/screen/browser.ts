import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Environment } from './terminal.ts';

/** Opens a web address on this machine's desktop. False if the person is not sitting at one. */
export async function openInBrowser(url: string, env: Environment): Promise<boolean> {
  const mac = process.platform === 'darwin';
  const atDesktop = !env.SSH_CONNECTION && !env.SSH_TTY && (mac || env.DISPLAY || env.WAYLAND_DISPLAY);
  if (!atDesktop || !/^https?:\/\//.test(url)) return false;
  const opener = spawn(mac ? 'open' : 'xdg-open', [url], { env, stdio: 'ignore', detached: true });
  opener.unref();
  return once(opener, 'spawn').then(
    () => true,
    () => false,
  );
}
