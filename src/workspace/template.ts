// What a task's repository takes over from the user's clone. No address, login or signing key is among it.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { readLossyText } from '../storage/files.ts';
import { expandTilde } from '../storage/home.ts';
import { isSameFolder } from '../storage/paths.ts';
import type { Clone } from './clone.ts';

/** git's settings by their full names. */
export type GitConfig = Readonly<Record<string, string>>;

export interface Template {
  /** All of the clone's settings, the user's global ones included. */
  clone: GitConfig;
  /** Those that a task gets. */
  config: GitConfig;
  /** The files of `.git/info/`, by name. */
  info: Record<string, string>;
  /** The folder with the hooks that the user's own commits pass. */
  hooks: string;
  /** A folder of hooks inside the checkout, if the clone uses one. */
  hooksPath?: string;
  /** Folders in the clone's git dir that SANDBOX_READ opens, such as a filter's keys, by name. */
  links: Record<string, string>;
  /** A partial clone's filter. */
  partialFilter?: string;
}

export const USERS_ATTRIBUTES = 'user-attributes';

const CARRIED = [
  /^(?:user|author|committer)\.(?:name|email)$/,
  /^core\.(?:autocrlf|eol|filemode|ignorecase|precomposeunicode|symlinks|whitespace|sparsecheckout(?:cone)?)$/,
  /^(?:filter|diff|merge)\..+\.[a-z]+$/,
  /^(?:merge\.(?:renormalize|conflictstyle)|lfs\.fetch(?:in|ex)clude|i18n\.\w+|extensions\.objectformat)$/,
];

export async function templateOf(clone: Clone, readable: readonly string[]): Promise<Template> {
  const { git, gitDir, commonDir } = clone;
  const all = parseConfig(await git.config());
  const usersRules = (setting: string, name: string): string => {
    const path = all[setting] || join(git.env.XDG_CONFIG_HOME || '~/.config', 'git', name);
    return readLossyText(resolve(git.dir, expandTilde(path, git.env))) ?? '';
  };
  const clonesRules = (name: string): string => readLossyText(join(commonDir, 'info', name)) ?? '';
  const hooksPath = all['core.hookspath'] && expandTilde(all['core.hookspath'], git.env);
  const sparse = isTrue(all['core.sparsecheckout']) ? readLossyText(join(gitDir, 'info/sparse-checkout')) : undefined;
  const opened = readable.filter((path) => existsSync(path) && isSameFolder(dirname(path), commonDir));
  return {
    clone: all,
    config: {
      'user.name': 'ccloop',
      'user.email': git.env.EMAIL || 'ccloop@localhost',
      ...Object.fromEntries(Object.entries(all).filter(([key]) => CARRIED.some((pattern) => pattern.test(key)))),
    },
    info: {
      exclude: `${usersRules('core.excludesfile', 'ignore')}\n${clonesRules('exclude')}\n`,
      attributes: clonesRules('attributes'),
      // A file of its own, since `attributes` would win over the project's.
      [USERS_ATTRIBUTES]: usersRules('core.attributesfile', 'attributes'),
      ...(sparse && { 'sparse-checkout': sparse }),
    },
    hooks: hooksPath && isAbsolute(hooksPath) ? hooksPath : join(commonDir, 'hooks'),
    hooksPath: hooksPath && !isAbsolute(hooksPath) ? hooksPath : undefined,
    links: Object.fromEntries(opened.map((path) => [basename(path), path])),
    partialFilter: isTrue(all['remote.origin.promisor'])
      ? (all['remote.origin.partialclonefilter'] ?? 'blob:none')
      : undefined,
  };
}

export function isTrue(value: string | undefined): boolean {
  return /^(?:true|yes|on|1)$/i.test(value ?? '');
}

/** Reads the entries of `git config --list -z`. The last value of a setting counts. */
export function parseConfig(entries: string[]): GitConfig {
  return Object.fromEntries(
    entries.map((entry) => {
      const end = entry.indexOf('\n');
      return end < 0 ? [entry, 'true'] : [entry.slice(0, end), entry.slice(end + 1)];
    }),
  );
}

export function formatConfig(config: GitConfig): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  let heading = '';
  return Object.entries(config)
    .map(([key, value]) => {
      const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
      const previous = heading;
      heading = `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n`;
      return `${heading === previous ? '' : heading}\t${name} = ${quoted(value)}\n`;
    })
    .join('');
}
