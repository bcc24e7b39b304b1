import { basename } from 'node:path';
import { POLICY_FILES } from '../../config/settings.ts';
import { git } from '../clone.ts';
import { type CheckedInstance, type Finding, ok, warn } from './finding.ts';

const MOST_NAMED = 10;

/** Files in which projects keep what is particular to one developer's machine. */
const LOCAL_SETTINGS = [
  /^\.env(?:\..+)?$|\.env$|^\.dev\.vars$/,
  /^(?:\.npmrc|\.yarnrc\.yml|auth\.json|wp-config\.php|master\.key|test\.key)$/,
  /(?:^|[._-])local(?:[._-]settings)?\.(?:json|ya?ml|toml|ini|properties|py|php|rb|exs|[cm]?[jt]s)$/,
  /^(?:secrets?|credentials|database|config|appsettings\.\w+)\.(?:json|ya?ml|toml)$/,
];
/** No test should get a live system's secrets, and none needs a spare copy or an editor's settings. */
const NOT_FOR_TESTS =
  /(?:^|[/._-])(?:prod|production|staging|example|sample|bak|backup|old|orig|swp)(?:[/._-]|$)|(?:^|\/)\.(?:claude|codex|gemini|opencode|cursor|idea|vscode)\//i;

/** Tasks start from a commit, so they lack whatever git ignores in the workdir, unless it is copied in. */
export async function checkIgnoredFiles({ settings, env, workspace }: CheckedInstance): Promise<Finding[]> {
  const commands = [settings.SETUP_COMMAND, settings.TEST_COMMAND, settings.MAINTENANCE_TEST_COMMAND].join(' ');
  const copied = await workspace.copiedFiles.list();
  const findings = copied.length > 0 ? [ok('copied files', some(copied).join(', '))] : [];
  if (!commands.trim()) return findings;

  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const listed = await git(settings.WORKDIR, args, env);
  if (!listed.ok) throw new Error(`git cannot list the ignored files: ${listed.stderr.trim()}`);
  const lacking = likelyNeeded(listed.stdout.split('\0'), commands).filter((file) => !copied.includes(file));
  if (lacking.length === 0) return findings;
  const detail = `Setup or tests may need ${some(lacking).join(', ')}, which git ignores and no task gets.`;
  const fix =
    'Name what they need in COPY_FILES, or in a .worktreeinclude on the default branch. Agents can read what is copied.';
  return [...findings, warn('ignored files', detail, fix)];
}

/** Of git's list of what it ignores, in which a folder ends in a slash. */
export function likelyNeeded(ignored: string[], commands: string): string[] {
  const read = commands.replace(/>\s*\S+/g, '');
  const words = read.split(/[\s"'=;&|()<]+/).map((word) => word.replace(/^\.\//, ''));
  return ignored.filter((path) => {
    const name = basename(path);
    if (!path || path.endsWith('/') || POLICY_FILES.some((policy) => policy === name)) return false;
    return words.includes(path) || (LOCAL_SETTINGS.some((form) => form.test(name)) && !NOT_FOR_TESTS.test(path));
  });
}

function some(files: string[]): string[] {
  return files.length > MOST_NAMED ? [...files.slice(0, MOST_NAMED), `${files.length - MOST_NAMED} more`] : files;
}
