import type { Machine } from './machine.ts';

const LOCAL_PATH = '[local path]';
const START = /(?:file:\/\/|(?<![\w.~/\]}-])|(?<=\\[nt]|\s-[A-Za-z]))/.source;
const END = /(?![\w-]|\.\w)/.source;
const REST = /(?:\/[\w.@+~%/-]*)?/.source;
const PATH =
  /(?:file:\/\/|(?<![\w.~/\\\]}*<@%$-]|[\w>)]\)|\w>))\/[\w.@+~%-][\w.@+~%/-]*|\b[A-Z]:\\Users\\[^\s"'`<>|]+/g;
const HOME = /^\/(?:(?:home|Users)\/[^/]+|root)\/?$/;
/** Inside the sandbox too, these are the temporary folders. */
const TEMPORARY = /^(?:file:\/\/)?(?:\/private)?\/(?:tmp|var\/(?:tmp|folders)|run\/user|dev\/shm)\/[^.]|^\/tmp\/\.\w/;

/** Writes a path in one of the roots relative to it, and hides the machine's other paths. */
export function hidePaths(text: string, roots: readonly string[], machine?: Machine): string {
  const relative = longestFirst(roots).reduce(withoutRoot, text);
  const isLocal = (path: string): boolean =>
    TEMPORARY.test(path) || path.split(/[/\\]/).some((part) => machine?.userNames.includes(part.replace(/\.$/, '')));
  const hide = (path: string): string => hidden(path, machine?.userNames ?? []);
  return longestFirst(machine?.folders ?? [])
    .reduce((rest, folder) => rest.replace(new RegExp(START + literal(folder) + END + REST, 'g'), hide), relative)
    .replace(PATH, (path) => (isLocal(path) ? hide(path) : path));
}

function longestFirst(folders: readonly string[]): string[] {
  return folders
    .map((folder) => folder.replace(/\/$/, ''))
    .filter((folder) => folder.length > 1)
    .sort((a, b) => b.length - a.length);
}

function withoutRoot(text: string, root: string): string {
  const path = new RegExp(`${START}${literal(root)}(?:(/)(?=[^\\s/"'\`)])|${END})`, 'g');
  const inside = HOME.test(root) ? '~/' : '';
  // Claude Code names a project's folders after its path, as in `-home-ann-app`.
  const flattened = new RegExp(`(?<=/)${root.replace(/[^A-Za-z\d]/g, '-')}(?![A-Za-z\\d])[\\w-]*`, 'g');
  return text.replace(path, (_, slash?: string) => (slash ? inside : LOCAL_PATH)).replace(flattened, LOCAL_PATH);
}

/** A file's name tells the reader something, and nothing about the machine. */
function hidden(path: string, userNames: readonly string[]): string {
  const fullStop = path.endsWith('.') ? '.' : '';
  const name = path.slice(path.lastIndexOf('/') + 1, path.length - fullStop.length);
  const isFile =
    /^[^\\]*\.\w{1,6}$/.test(name) &&
    !userNames.some((user) => name.startsWith(user)) &&
    !/\/(?:home|Users|media)\/[^/]+$/.test(path);
  return (isFile ? `${LOCAL_PATH}/${name}` : LOCAL_PATH) + fullStop;
}

function literal(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}
