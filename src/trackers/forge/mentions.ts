import { piecesOf, textOf } from '../../text/markdown-pieces.ts';
import type { Forge } from './forge.ts';

const LINK = /https?:\/\/(?:(?![,;](?:https?:|#\d))[^\s<>"'`()[\]，。；：！？（）、“”【】])+/;
const LINK_OR_NUMBER = new RegExp(
  `${LINK.source}|(?<=^|[^\\w&/.#-]|\\b(?:[Ii]ssue|PR|pr)|#\\d{1,9}/)([\\w-]{1,39}/[\\w.-]{1,100})?[#＃](\\d{1,9})(?!\\w)`,
  'g',
);
const ISSUE_PATH = /^\/([^/]+\/[^/]+)\/(?:issues|pulls?)\/(\d{1,9})(?!\w)/;

/** Chinese prose follows it with no space. */
const ASSET = /^[!-~]{1,200}\/assets\/[\w/-]{1,100}(?=[^!-~])/;

/** The issues and pull requests of this repository that the text mentions outside code and hidden comments, in order and each once. */
export function mentionedNumbers(text: string, repo: string, hosts: readonly string[]): number[] {
  const prose = textOf(piecesOf(text), ({ kind }) => kind === 'prose');
  const numbers = [...prose.matchAll(LINK_OR_NUMBER)].flatMap(([whole, named = repo, number]) => {
    const link = number ? undefined : linkAt(whole);
    const [, linkedRepo, linkedNumber] = (link && hosts.includes(link.host) && ISSUE_PATH.exec(link.pathname)) || [];
    return (number ? named : linkedRepo)?.toLowerCase() === repo.toLowerCase() ? [Number(number ?? linkedNumber)] : [];
  });
  return [...new Set(numbers)];
}

/** Links to files that were uploaded to the forge, whose own `hosts` these are. */
export function attachmentUrls(text: string, hosts: readonly string[], { isUpload }: Forge['uploads']): string[] {
  const shown = textOf(piecesOf(text), ({ kind }) => kind !== 'comment');
  const links = [...shown.matchAll(new RegExp(LINK, 'g'))].flatMap(([found]) => linkAt(found) ?? []);
  const uploads = links.filter((link) => isUpload(link, hosts));
  return [...new Set(uploads.map(({ href }) => href))];
}

/** Less the punctuation of the sentence around it. */
function linkAt(found: string): URL | undefined {
  const text = (ASSET.exec(found)?.[0] ?? found).replace(/[.,;:!?*]{1,4}$/, '').replaceAll('&amp;', '&');
  return URL.canParse(text) ? new URL(text) : undefined;
}
