import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Puts shell scripts first on the machine's PATH, so that no test reaches a real service manager, crontab or `gh`. */
export function standIns(machine, scripts = {}) {
  const bin = join(machine.home, 'stand-ins');
  const log = join(bin, 'calls');
  const all = {
    systemctl: 'exit 1',
    launchctl: 'exit 1',
    loginctl: 'echo Linger=no',
    crontab: '',
    gh: 'exit 1',
    ...scripts,
  };
  mkdirSync(bin, { recursive: true });
  for (const [name, script] of Object.entries(all)) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho "${name} $*" >>'${log}'\n${script}\n`, { mode: 0o755 });
  }
  machine.env.PATH = `${bin}:${machine.env.PATH}`;
  return () => (existsSync(log) ? readFileSync(log, 'utf8') : '');
}

export const ANSWERING = { systemctl: '', launchctl: 'echo "state = running"' };
