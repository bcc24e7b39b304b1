import { existsSync } from 'node:fs';
import { findProgram } from '../processes/find-program.ts';
import type { Environment } from '../processes/spawn.ts';
import { readText } from '../storage/files.ts';
import { orNothing } from './links.ts';

/** Why nothing can be confined, and what to do about it. */
export interface Fault {
  problem: string;
  fix: string;
}

/** What decides the remedy. */
export interface Host {
  platform: NodeJS.Platform;
  isContainer: boolean;
  setting(name: string): string | undefined;
}

const INSTALL = {
  'apt-get': 'sudo apt-get install bubblewrap',
  dnf: 'sudo dnf install bubblewrap',
  pacman: 'sudo pacman -S bubblewrap',
  zypper: 'sudo zypper install bubblewrap',
  apk: 'sudo apk add bubblewrap',
};
const APPARMOR = [
  'sudo apt-get install apparmor-profiles',
  'sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/',
  'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict',
].join(' && ');
const IN_CONTAINER = 'In a container that holds nothing else of yours, set SANDBOX=off in .env.';

export function missingSandbox(env: Environment): Fault {
  const [, command] = Object.entries(INSTALL).find(([manager]) => findProgram(manager, env)) ?? [];
  return {
    problem: 'The sandbox needs bubblewrap, and bwrap is not on the PATH.',
    fix: `${IN_CONTAINER} Otherwise ${command ? `run: ${command}` : 'install the package bubblewrap.'}`,
  };
}

export function refusedSandbox(stderr: string, env: Environment, host: Host = thisHost(env)): Fault {
  const said = stderr.trim().split('\n')[0]?.replace(/\.$/, '') || 'it gave no reason';
  return { problem: `The sandbox does not start: ${said}.`, fix: remedyFor(said, host) };
}

function remedyFor(said: string, { platform, isContainer, setting }: Host): string {
  if (platform === 'darwin')
    return 'Start ccloop outside any other sandbox. To work with none, set SANDBOX=off in .env.';
  if (!/namespace|uid.map|Operation not permitted|Permission denied/i.test(said)) {
    return 'Check SANDBOX_READ and SANDBOX_WRITE in .env, and that bubblewrap is up to date.';
  }
  if (isContainer) return IN_CONTAINER;
  if (setting('kernel/apparmor_restrict_unprivileged_userns') === '1') return `AppArmor forbids it. Run: ${APPARMOR}`;
  if (setting('kernel/unprivileged_userns_clone') === '0') return 'Run: sudo sysctl kernel.unprivileged_userns_clone=1';
  if (setting('user/max_user_namespaces') === '0') return 'Run: sudo sysctl user.max_user_namespaces=15000';
  return `Allow this user to make user namespaces. ${IN_CONTAINER}`;
}

function thisHost(env: Environment): Host {
  return {
    platform: process.platform,
    isContainer: ['/.dockerenv', '/run/.containerenv'].some(existsSync) || Boolean(env.KUBERNETES_SERVICE_HOST),
    setting: (name) => orNothing(() => readText(`/proc/sys/${name}`))?.trim(),
  };
}
