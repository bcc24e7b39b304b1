import { stretchesOf } from '../text/fences.ts';
import { plainText } from '../text/terminal-text.ts';
import { hidePaths } from './local-paths.ts';
import type { Machine } from './machine.ts';
import { hideSecretsInProse } from './secrets.ts';

export interface Private {
  secrets: readonly string[];
  /** Folders of this machine. A path inside one is written relative to it. */
  localRoots: readonly string[];
  machine?: Machine;
}

/** The one filter for text that leaves the machine. Filtering twice changes nothing more. */
export function filterOutbound(text: string, { secrets, localRoots, machine }: Private): string {
  // Escapes go first: colour codes in the middle of a token would hide it from every later rule.
  const hidden = hideSecretsInProse(plainText(text), secrets);
  return defuseMentions(defuseMarkers(hideAddresses(hidePaths(hidden, localRoots, machine), machine)));
}

const NOT_A_VERSION = /(?<![\w.^~]|==|(?:version|release|build|版本号?)[\s:：="'`]{0,4})/.source;
const IPV4 = /(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d|(?<=\.0\.0)\/\d)/.source;
const IPV6 = /(?<![\w:])[\da-f]{4}(?::[\da-f]{0,4}){1,6}:[\da-f]{1,4}(?!\w)/.source;
const ADDRESS = new RegExp(`${NOT_A_VERSION}${IPV4}|${IPV6}`, 'gi');

function hideAddresses(text: string, machine?: Machine): string {
  return text.replace(ADDRESS, (address) => (machine?.hasAddress(address) ? '[private address]' : address));
}

/** In code blocks too, because a later cut could leave one outside its fence. */
function defuseMarkers(text: string): string {
  return text.replace(/<!--(?=\s*ccloop\s*[:：])/gi, '<! --');
}

const CODE_SPAN_OR_MENTION = /(?<![`\\])(`{1,3})(?!`).*?(?<!`)\1(?!`)|(?<![A-Za-z\d/])@(?=[A-Za-z\d])/g;
const ZERO_WIDTH_SPACE = '\u200b';

/** For an agent, which would copy the invisible mark into a command such as `npm install @types/node`. */
export function restoreMentions(text: string): string {
  return text.replaceAll(`@${ZERO_WIDTH_SPACE}`, '@');
}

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
