import { stretchesOf } from '../text/fences.ts';
import { plainText } from '../text/terminal-text.ts';
import { hideSecretsInProse } from './secrets.ts';

export interface Private {
  secrets: readonly string[];
  /** Folders of this machine. A path inside one is written relative to it. */
  localRoots: readonly string[];
}

/** The one filter for text that leaves the machine. Filtering twice changes nothing more. */
export function filterOutbound(text: string, { secrets, localRoots }: Private): string {
  // Escapes go first: colour codes in the middle of a token would hide it from every later rule.
  const hidden = hideSecretsInProse(plainText(text), secrets);
  return defuseMentions(defuseMarkers(hideAddresses(hidePaths(hidden, localRoots))));
}

const LOCAL_PATH = '[local path]';
const PATH =
  /(?:file:\/\/|(?<![\w.~/\\\]}*<@%$-]|[\w>)]\)|\w>))(\/(?:(?:home|Users)\/[一-鿿]{1,8}\/)?[\w.@+~%-][\w.@+~%/-]*)|\b[A-Z]:\\Users\\[^\s"'`<>|]+/g;
const HOME = /^\/(?:(?:home|Users)\/[^/]+|root)\/?$/;
const MACHINE_FOLDER =
  /^\/(?:home|Users|root|tmp|private\/(?:var|tmp)|var\/(?:folders|tmp|lib|www)|opt|srv|workspaces?|mnt|Volumes|run\/user|dev\/shm)\/./;
/** `/home/feed` has the shape of a home folder, so only the words before it can show that it is a route. */
const BEFORE_ROUTE =
  /(?:\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|[Rr]outes?|[Ee]ndpoints?|[Rr]edirects? to|href|(?:app|router)\.(?:get|post|put|patch|delete|push))|路由|接口|页面|跳转到|重定向到)[ :：=("'`]{0,3}$/;
const LONGEST_LEAD_IN = 20;

function hidePaths(text: string, roots: readonly string[]): string {
  const relative = roots
    .map((root) => root.replace(/\/$/, ''))
    .filter((root) => root.length > 1)
    .sort((a, b) => b.length - a.length)
    .reduce(withoutRoot, text);
  return relative.replace(PATH, (whole, path: string | undefined, at: number) => {
    if (path === undefined) return LOCAL_PATH;
    if (!MACHINE_FOLDER.test(path)) return whole;
    if (whole === path && BEFORE_ROUTE.test(relative.slice(Math.max(0, at - LONGEST_LEAD_IN), at))) return whole;
    const fullStop = path.endsWith('.') ? '.' : '';
    const name = path.slice(path.lastIndexOf('/') + 1, path.length - fullStop.length);
    // A file's name tells the reader something, and nothing about the machine.
    return (/\.\w+$/.test(name) && !HOME.test(path) ? `${LOCAL_PATH}/${name}` : LOCAL_PATH) + fullStop;
  });
}

function withoutRoot(text: string, root: string): string {
  const literal = root.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  const place = new RegExp(`(?:file://|(?<![\\w.~/\\]}-]))${literal}(?:(/)(?=[^\\s/"'\`)])|(?![\\w-]|\\.\\w))`, 'g');
  const inside = HOME.test(root) ? '~/' : '';
  return text.replace(place, (_, slash: string | undefined) => (slash ? inside : LOCAL_PATH));
}

const OCTET = '(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)';
const NETWORK = `(?:10\\.${OCTET}|192\\.168|169\\.254|172\\.(?:1[6-9]|2\\d|3[01])|100\\.(?:6[4-9]|[7-9]\\d|1[01]\\d|12[0-7]))`;
const NOT_A_VERSION = '(?<![\\w.^~]|==|(?:version|release|build|版本号?)[\\s:：="\'`]{0,4})';
const PRIVATE_ADDRESS = new RegExp(
  `${NOT_A_VERSION}${NETWORK}\\.${OCTET}\\.${OCTET}(?!\\w|\\.\\d|(?<=\\.0\\.0)/\\d)|(?<![\\w:])(?:fd[\\da-f]{2}|fe80)(?::[\\da-f]{0,4}){2,7}(?![\\w/])`,
  'gi',
);

function hideAddresses(text: string): string {
  return text.replace(PRIVATE_ADDRESS, '[private address]');
}

/** In code blocks too, because a later cut could leave one outside its fence. */
function defuseMarkers(text: string): string {
  return text.replace(/<!--(?=\s*ccloop\s*[:：])/gi, '<! --');
}

const CODE_SPAN_OR_MENTION = /(?<![`\\])(`{1,3})(?!`).*?(?<!`)\1(?!`)|(?<![A-Za-z\d/])@(?=[A-Za-z\d])/g;
const ZERO_WIDTH_SPACE = '\u200b';

/** GitHub notifies nobody from code, so decorators and package names there stay as they are. */
function defuseMentions(text: string): string {
  return stretchesOf(text)
    .map(({ lines, fence }) => {
      const stretch = lines.join('\n');
      if (fence) return stretch;
      return stretch.replace(CODE_SPAN_OR_MENTION, (found) => (found === '@' ? `@${ZERO_WIDTH_SPACE}` : found));
    })
    .join('\n');
}
